import { isDeepStrictEqual } from 'node:util';
import { healthOf, isBeingDeleted } from '../health/health.ts';
import { kindOf, parseKind } from '../model/identity.ts';
import type { Explanation } from '../model/problem.ts';
import { type ConfiguredScripts, scriptsInConfigMap } from './config-map.ts';
import type { HealthJudge } from './judge.ts';
import { type HealthScript, scriptFor } from './script.ts';
import { ScriptedCheck } from './scripted-check.ts';

type Entries = Readonly<Record<string, string>>;

const NO_ENTRIES: Entries = {};

/** Picks the check for each kind: a script in argocd-cm, or else one in the folder, or else Davit's own rule. */
export class HealthChecks {
  readonly #folder: readonly HealthScript[];
  readonly #configMap: () => Entries;
  /** By kind. Undefined for one that has no script. */
  readonly #checks = new Map<string, ScriptedCheck | undefined>();
  #entries = NO_ENTRIES;
  #configured: ConfiguredScripts = { scripts: [], faults: [] };

  /** `configMap` gives the data of argocd-cm: the same value each time, until that changes. */
  constructor(folder: readonly HealthScript[], configMap: () => Entries = () => NO_ENTRIES) {
    this.#folder = folder;
    this.#configMap = configMap;
  }

  readonly judge: HealthJudge = async (object, pods) => {
    const check = isBeingDeleted(object) ? undefined : this.#checkFor(kindOf(object));
    return check ? check.judge(object) : healthOf(object, pods);
  };

  /** What is wrong with the health entries of argocd-cm. */
  get faults(): readonly Explanation[] {
    this.#refresh();
    return this.#configured.faults;
  }

  #checkFor(kind: string): ScriptedCheck | undefined {
    this.#refresh();
    if (!this.#checks.has(kind)) {
      const script = this.#scriptFor(kind);
      this.#checks.set(kind, script && new ScriptedCheck(script));
    }
    return this.#checks.get(kind);
  }

  #scriptFor(kind: string): HealthScript | undefined {
    return scriptFor(parseKind(kind), this.#configured.scripts) ?? scriptFor(parseKind(kind), this.#folder);
  }

  /** A kind whose script stays as it was keeps its verdicts. */
  #refresh(): void {
    const entries = this.#configMap();
    if (entries === this.#entries) return;
    this.#entries = entries;
    this.#configured = scriptsInConfigMap(entries);
    for (const [kind, check] of this.#checks) {
      if (!isDeepStrictEqual(check?.script, this.#scriptFor(kind))) this.#checks.delete(kind);
    }
  }
}
