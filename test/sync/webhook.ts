// An admission webhook for the ConfigMaps labelled `checked` in one app's namespace.
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { TestContext } from 'vitest';
import { createAuthority, issueForServer } from '../../src/sandbox/certificates.ts';
import { actionsOf, type TestApp, until } from './app.ts';
import { configMap, object, withMetadata } from './objects.ts';

export const checked = (name: string, data?: object) =>
  withMetadata(configMap(name, data), { labels: { checked: 'yes' } });

/** Serves the webhook on loopback, and returns once the API server calls it. `judge` says why it denies an object. */
export async function startWebhook(
  app: TestApp,
  { onTestFinished }: TestContext,
  judge: (object: any) => Promise<string | undefined>,
): Promise<void> {
  async function review({ apiVersion, kind, request }: any): Promise<string> {
    const message = request.name === 'probe' ? 'Here' : await judge(request.object);
    return JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: !message, status: { message } } });
  }
  const authority = await createAuthority();
  const server = createServer(await issueForServer(authority), (request, response) => {
    void json(request)
      .then(review)
      .then((answer) => response.setHeader('content-type', 'application/json').end(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await configure(app, { url, caBundle: btoa(authority.cert) }, 'Denied');
}

/** Puts the webhook behind a Service. In the sandbox, where no container runs, such a one never answers. */
export function declareWebhook(app: TestApp, service: string): Promise<void> {
  return configure(app, { service: { namespace: app.namespace, name: service } }, 'WebhookUnavailable');
}

async function configure(app: TestApp, clientConfig: object, verdict: string): Promise<void> {
  const webhook = {
    name: 'guard.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig,
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': app.namespace } },
    objectSelector: { matchLabels: { checked: 'yes' } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['configmaps'] }],
  };
  const content = { webhooks: [webhook] };
  const configuration = object(
    'admissionregistration.k8s.io/v1',
    'ValidatingWebhookConfiguration',
    app.namespace,
    content,
  );
  await ((await app.has(configuration)) ? app.patch(configuration, content) : app.create(configuration));
  await until(async () => actionsOf(await app.plan([checked('probe')]))['ConfigMap/probe'] === verdict);
}
