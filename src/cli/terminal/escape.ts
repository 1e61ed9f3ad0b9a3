/** Characters that steer a terminal or reorder its text. */
const STEERING = /(?!\t)[\p{Cc}\p{Bidi_Control}]/gu;
/** Those of them that JSON allows in a string as they are. */
const STEERING_IN_JSON = /[\u007f-\u009f\p{Bidi_Control}]/gu;

export function escapeForTerminal(text: string): string {
  return text.replace(STEERING, (character) => (character === '\r' ? '\\r' : unicodeEscape(character)));
}

/** The same value, in a form that is safe on a terminal. */
export function escapeJson(json: string): string {
  return json.replace(STEERING_IN_JSON, unicodeEscape);
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
