import { expect, it, onTestFinished } from 'vitest';
import { withoutFinalizers } from '../../src/controllers/application/finalizers.ts';
import { StoredApp } from '../../src/controllers/application/stored-app.ts';
import { keyOf, Mirror } from '../../src/controllers/runtime/mirror.ts';
import { APPLICATIONS } from '../../src/model/argo/resources.ts';
import type { LiveObject } from '../../src/model/object.ts';
import { admin, freshNamespace } from '../support/cluster.ts';
import { createApp, FINALIZER } from '../support/controller.ts';

/** An app behind a mirror whose watch has stopped, which is how one that lags looks for a moment. */
async function behindLaggingWatch() {
  const namespace = await freshNamespace('gitops');
  const app = await createApp({ namespace }, { files: { 'a.yaml': '' }, metadata: { finalizers: [FINALIZER] } });
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const heard: (LiveObject | undefined)[] = [];
  const onChange = (_before?: LiveObject, after?: LiveObject) => void heard.push(after);
  const mirror = await new Mirror(admin, APPLICATIONS, { namespace, signal: watching.signal, onChange }).ready();
  watching.abort();
  const listed = mirror.get(keyOf({ namespace, name: app.name }))!;
  return { app, heard, stored: new StoredApp(listed, admin, mirror, new AbortController().signal) };
}

it('tells of a request that its own write has overtaken', async () => {
  const { app, heard, stored } = await behindLaggingWatch();
  await app.patch({ operation: { sync: {} } });
  await stored.update((latest) => ({ ...latest, status: { controllerNamespace: 'here' } }));
  expect(heard.at(-1)).toHaveProperty('operation');
});

it('knows that removing the last finalizer has deleted the app', async () => {
  const { app, stored } = await behindLaggingWatch();
  await app.remove();
  expect(stored.isGone).toBe(false);
  await stored.update(withoutFinalizers);
  expect(stored.isGone).toBe(true);
});
