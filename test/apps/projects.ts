import type { Application } from '../../src/model/argo/application.ts';
import type { AppProject } from '../../src/model/argo/project.ts';

const apiVersion = 'argoproj.io/v1alpha1';

export const PROD = { name: 'prod', server: 'https://prod.example.com' };

export function project(spec: object, labels?: Record<string, string>): AppProject {
  return { apiVersion, kind: 'AppProject', metadata: { namespace: 'argocd', name: 'team', labels }, spec };
}

export function application({ namespace = 'shop' } = {}): Application {
  const spec = { project: 'team', destination: { server: PROD.server, namespace } };
  return { apiVersion, kind: 'Application', metadata: { namespace: 'argocd', name: 'web' }, spec };
}
