import { LRUCache } from 'lru-cache';
import type { Application } from '../model/argo/application.ts';
import type { AppProject, SyncWindow } from '../model/argo/project.ts';
import { explain, type Explanation } from '../model/problem.ts';
import { timestamp } from '../model/time.ts';
import { matchesGlob } from '../model/globs.ts';
import type { ClusterName } from './project-rules.ts';
import { WindowSchedule } from './window-schedule.ts';

export interface WindowQuestion {
  project: AppProject;
  app: Application;
  cluster: ClusterName;
  isManual: boolean;
  /** Of a sync that is under way, and so may overrun. */
  startedAt?: number;
  now: number;
}

export interface WindowBlock {
  why: Explanation;
  /** When to ask again. Absent if only a change of the project can help. */
  until?: number;
}

interface Opening {
  at: number;
  /** False if the windows are still closed by then, and the search gave up. */
  isFound: boolean;
}

const WINDOW_CLOSED = 'SyncWindowClosed';
const MOST_STEPS = 100;

/** A project's apps all ask the same, and the search takes milliseconds. */
const openings = new LRUCache<string, Opening & { from: number }>({ max: 1000 });

/** Why the project's windows forbid a sync now, if they do. */
export function windowBlock({
  project,
  app,
  cluster,
  isManual,
  startedAt,
  now,
}: WindowQuestion): WindowBlock | undefined {
  const windows = project.spec.syncWindows?.filter((window) => appliesTo(window, app, cluster)) ?? [];
  const subject = `A sync window of the project "${project.metadata.name}"`;
  const [fault] = windows.flatMap((window) => faultOf(window) ?? []);
  if (fault) {
    const message = `${subject} is invalid, and so blocks every sync: ${fault}.`;
    return { why: { reason: WINDOW_CLOSED, message, fix: "Correct the project's spec.syncWindows." } };
  }

  const closers = closersAt(now, windows, isManual);
  const mayOverrun = startedAt !== undefined && closers.every(({ syncOverrun }) => syncOverrun);
  if (closers.length === 0 || (mayOverrun && closersAt(startedAt, windows, isManual).length === 0)) return undefined;
  const { at, isFound } = nextOpening(now, windows, isManual);
  const note = closers.find(({ description }) => description)?.description;
  const message = `${subject}${note ? ` (${note})` : ''} blocks syncs ${isFound ? `until ${timestamp(at)}` : 'with no end in sight'}.`;
  const fix = closers.every(({ manualSync }) => manualSync)
    ? 'A requested sync is let through.'
    : "To sync sooner, change the project's spec.syncWindows.";
  return { why: { reason: WINDOW_CLOSED, message, fix }, until: at };
}

function appliesTo(window: SyncWindow, { metadata, spec }: Application, cluster: ClusterName): boolean {
  const lists: [globs: string[] | undefined, values: string[]][] = [
    [window.applications, [metadata.name]],
    [window.namespaces, [spec.destination.namespace ?? '']],
    [window.clusters, [cluster.server, cluster.name, spec.destination.name ?? ''].filter(Boolean)],
  ];
  const hits = lists.flatMap(([globs, values]) =>
    globs?.length ? [globs.some((glob) => values.some((value) => matchesGlob(glob, value)))] : [],
  );
  return hits.includes(true) && !(window.andOperator && hits.includes(false));
}

function faultOf(window: SyncWindow): string | undefined {
  if (window.kind !== 'allow' && window.kind !== 'deny')
    return `the kind "${window.kind ?? ''}" is neither allow nor deny`;
  try {
    WindowSchedule.of(window);
    return undefined;
  } catch (error) {
    return explain(error).message;
  }
}

/** The windows that forbid a sync: the active denials or else, if no allowance is active, all the allowances. */
function closersAt(time: number, windows: readonly SyncWindow[], isManual: boolean): readonly SyncWindow[] {
  const active = windows.filter((window) => WindowSchedule.of(window).isActive(time));
  const closers =
    active.length > 0 ? active.filter(({ kind }) => kind === 'deny') : windows.filter(({ kind }) => kind === 'allow');
  return isManual && closers.every(({ manualSync }) => manualSync) ? [] : closers;
}

function nextOpening(now: number, windows: readonly SyncWindow[], isManual: boolean): Opening {
  const key = JSON.stringify([windows, isManual]);
  const known = openings.get(key);
  if (known && known.from <= now && now < known.at) return known;
  const opening = searchOpening(now, windows, isManual);
  openings.set(key, { ...opening, from: now });
  return opening;
}

function searchOpening(from: number, windows: readonly SyncWindow[], isManual: boolean): Opening {
  let at = from;
  for (let step = 0; step < MOST_STEPS; step++) {
    const closers = closersAt(at, windows, isManual);
    if (closers.length === 0) return { at, isFound: true };
    const denials = closers.filter(({ kind, manualSync }) => kind === 'deny' && !(isManual && manualSync));
    at =
      denials.length > 0
        ? Math.max(...denials.map((window) => WindowSchedule.of(window).end(at)))
        : Math.min(...windows.map((window) => WindowSchedule.of(window).nextStart(at)));
  }
  return { at, isFound: false };
}
