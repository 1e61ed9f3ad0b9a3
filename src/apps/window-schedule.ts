import { type CronExpression, CronExpressionParser } from 'cron-parser';
import { LRUCache } from 'lru-cache';
import type { SyncWindow } from '../model/argo/project.ts';
import { explain } from '../model/problem.ts';
import { parseDuration } from '../model/time.ts';

/** Argo CD's dialect: five fields, and none of `L`, `#` and `H`, which the library would take. */
const FIELD = /^([\d*?,/-]|[a-z]{3})+$/i;

const FIELD_NAMES = ['minute', 'hour', 'dayOfMonth', 'month', 'dayOfWeek'] as const;

const schedules = new LRUCache<string, WindowSchedule>({ max: 1000 });

/** When one sync window is active. All times are in milliseconds since the epoch. */
export class WindowSchedule {
  readonly #cron: CronExpression;
  readonly #durationMs: number;

  /** Throws an error whose message is the fault, as a phrase. */
  static of({ schedule = '', duration = '', timeZone }: SyncWindow): WindowSchedule {
    const key = JSON.stringify([schedule, duration, timeZone]);
    const known = schedules.get(key) ?? new WindowSchedule(schedule, duration, timeZone || 'UTC');
    schedules.set(key, known);
    return known;
  }

  private constructor(schedule: string, duration: string, timeZone: string) {
    const durationMs = /^\d+$/.test(duration) ? undefined : parseDuration(duration);
    if (!durationMs) throw new Error(`the duration "${duration}" is not like 30m or 1h30m`);
    if (!isTimeZone(timeZone)) throw new Error(`the timeZone "${timeZone}" is not like Europe/Paris`);
    const fields = schedule.trim().split(/\s+/);
    if (fields.length !== 5 || !fields.every((field) => FIELD.test(field)))
      throw new Error(`the schedule "${schedule}" is not five cron fields`);
    this.#durationMs = durationMs;
    try {
      this.#cron = CronExpressionParser.parse(fields.map(withoutOverlaps).join(' '), { tz: timeZone });
      this.nextStart(Date.now());
    } catch (cause) {
      throw new Error(`the schedule "${schedule}" cannot be used (${explain(cause).message})`, { cause });
    }
  }

  isActive(at: number): boolean {
    return this.nextStart(at - this.#durationMs) <= at;
  }

  /** The end of the newest occurrence that has begun. The next may begin before it. */
  end(at: number): number {
    this.#cron.reset(new Date(Math.floor(at / 1000) * 1000 + 1000));
    return this.#cron.prev().getTime() + this.#durationMs;
  }

  nextStart(after: number): number {
    this.#cron.reset(new Date(after));
    return this.#cron.next().getTime();
  }
}

/** Argo CD takes a list such as `9-12,10`, and the library refuses it. */
function withoutOverlaps(field: string, position: number): string {
  const name = FIELD_NAMES[position];
  if (!name || !field.includes(',')) return field;
  const values = field.split(',').flatMap((item): (number | string)[] => {
    const alone = FIELD_NAMES.map((other) => (other === name ? item : '*')).join(' ');
    return CronExpressionParser.parse(alone).fields[name].values;
  });
  return [...new Set(values.map((value) => (name === 'dayOfWeek' ? Number(value) % 7 : value)))].join(',');
}

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}
