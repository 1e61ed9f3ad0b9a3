import type { Limits } from '../limits.ts';
import type { Scratch } from './scratch.ts';

/** Where one repository, read on one grant, keeps what it has fetched. */
export interface Place {
  dir: string;
  scratch: Scratch;
  limits: Limits;
}
