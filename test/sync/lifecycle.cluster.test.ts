import { describe, expect, it } from 'vitest';
import { hasDifferences } from '../../src/sync/plan/plan.ts';
import { actionsOf, newApp } from './app.ts';
import { configMap, customKind, deployment, secret, service, serviceAccount } from './objects.ts';

const shop = [
  deployment('web'),
  service('web'),
  configMap('settings'),
  secret('login', { password: 'correct horse' }),
  serviceAccount('web'),
];

describe.concurrent('the life of an app', () => {
  it('creates, updates, prunes and destroys', async () => {
    const app = await newApp();
    const created = await app.sync(shop);
    expect(Object.entries(created.results)).toEqual([
      ['ServiceAccount/web', 'created'],
      ['Secret/login', 'created'],
      ['ConfigMap/settings', 'created'],
      ['Service/web', 'created'],
      ['Deployment/web', 'created'],
    ]);

    const next = [deployment('web', { container: { image: 'shop:2' } }), service('web')];
    const updated = await app.sync(next);
    expect(updated.plan.changes[0]?.differences).toEqual([
      { path: 'spec.template.spec.containers[name=main].image', before: 'shop:1', after: 'shop:2' },
    ]);
    expect(updated.results).toEqual({
      'Deployment/web': 'updated',
      'Service/web': 'unchanged',
      'ConfigMap/settings': 'deleted',
      'Secret/login': 'deleted',
      'ServiceAccount/web': 'deleted',
    });
    expect((await app.read(deployment('web'))).spec.template.spec.containers[0].image).toBe('shop:2');
    expect(await app.read(configMap('settings'))).toBeUndefined();

    expect((await app.destroy()).results).toEqual({ 'Deployment/web': 'deleted', 'Service/web': 'deleted' });
    expect(await app.read(service('web'))).toBeUndefined();
  });

  it('changes nothing by planning', async () => {
    const app = await newApp();
    const audit = await app.audit();
    expect(Object.values(actionsOf(await app.plan(shop)))).toEqual(shop.map(() => 'create'));
    expect(await audit.dryRuns()).toHaveLength(shop.length);
    expect(await audit.writes()).toEqual([]);
  });

  it('makes no write and no dry run when nothing has changed', async () => {
    const app = await newApp();
    const widget = customKind();
    const objects = [...shop, widget.crd(), widget.object('one')];
    await app.sync(objects);
    const audit = await app.audit();
    const { plan } = await app.sync(objects);
    expect(hasDifferences(plan)).toBe(false);
    expect(await audit.writes()).toEqual([]);
    expect(await audit.dryRuns()).toEqual([]);
  });
});
