const SCP_STYLE = /^[^/:]*@[^@]+$/;

/** The form in which Argo CD compares repository URLs. It is for comparing only: a server may not accept it. */
export function normalizeRepoUrl(url: string): string {
  const lower = url.trim().toLowerCase();
  const folded = SCP_STYLE.test(lower) ? lower.replace(':', '/') : lower;
  return folded.replace(/^ssh:\/\//, '').replace(/\.git$/, '');
}
