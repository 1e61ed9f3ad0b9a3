import type { JsonObject } from './json.ts';

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface ManagedFieldsEntry {
  manager: string;
  operation: 'Apply' | 'Update';
  apiVersion: string;
  time?: string;
  subresource?: string;
  fieldsType?: 'FieldsV1';
  fieldsV1?: FieldSet;
}

/** Kubernetes' FieldsV1: a tree whose keys are `f:<field>`, `k:<list key>`, `v:<set value>`, or `.` for the node itself. */
export interface FieldSet {
  [step: string]: FieldSet;
}

export interface ObjectMeta {
  /** Empty in a manifest that has only `generateName`. */
  name: string;
  generateName?: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  managedFields?: ManagedFieldsEntry[];
}

export interface KubeObject extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/** An object as the API server returned it. */
export interface LiveObject extends KubeObject {
  metadata: ObjectMeta & { uid: string; resourceVersion: string };
}

/** Where a user wrote an object. Tools such as Helm tell the file but not the line. */
export interface Origin {
  file: string;
  line?: number;
}

/** A rendered object. Renders are cached and shared, so nothing may change one in place. */
export interface Manifest {
  object: KubeObject;
  origin: Origin;
  /** Several renders of an object that holds random values, this one first. They must never be stored or shown. */
  samples?: readonly KubeObject[];
}

export function describeOrigin({ file, line }: Origin): string {
  return line === undefined ? file : `${file}:${line}`;
}

export function annotationOf(object: KubeObject, key: string): string | undefined {
  return object.metadata.annotations?.[key];
}
