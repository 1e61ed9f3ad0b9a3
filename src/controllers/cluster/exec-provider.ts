import { matchesGlob } from '../../model/globs.ts';
import type { Endpoint } from '../../kube/connection.ts';
import type { CredentialSource } from '../../kube/credentials/credentials.ts';
import { EXEC_API_VERSIONS, execPlugin } from '../../kube/credentials/exec-plugin.ts';
import type { ClusterConfig } from './config.ts';
import { invalidSecret, type Registration } from './registration.ts';

/** What the operator lets cluster Secrets run. */
export interface ExecAllowance {
  /** Exactly as a Secret spells them. */
  commands: readonly string[];
  /** Globs of the controller's own variables that those commands get. */
  variables: readonly string[];
}

type Provider = NonNullable<ClusterConfig['execProviderConfig']>;

const ARGO_HELPER = 'argocd-k8s-auth';
const STAND_INS: Record<string, string> = { gcp: 'gke-gcloud-auth-plugin', azure: 'kubelogin' };
/** These would have an allowed command start some other program. */
const CHOOSES_PROGRAM = /^(PATH|LD_.*|DYLD_.*)$/i;

/** Undefined if the Secret signs in with no program. */
export function execSource(
  registration: Registration,
  config: ClusterConfig,
  endpoint: Endpoint,
  allowance: ExecAllowance,
): CredentialSource | undefined {
  const written = config.awsAuthConfig ? helperForAws(config.awsAuthConfig) : config.execProviderConfig;
  if (!written) return undefined;
  const needsStandIn = written.command === ARGO_HELPER && !allowance.commands.includes(ARGO_HELPER);
  const provider = needsStandIn ? standInFor(written, registration) : written;
  const { command = '', args = [], env = {}, apiVersion = '', installHint } = provider;

  if (!command) throw invalidSecret(registration, 'has no execProviderConfig.command', 'Set it.');
  if (!allowance.commands.includes(command)) {
    const fix = `If you trust it, start davit serve with --allow-cluster-exec ${command}.`;
    throw invalidSecret(registration, `signs in with the program "${command}", which is not allowed`, fix);
  }
  if (!EXEC_API_VERSIONS.includes(apiVersion)) {
    throw invalidSecret(
      registration,
      'has an unknown execProviderConfig.apiVersion',
      `Use ${EXEC_API_VERSIONS.join(' or ')}.`,
    );
  }
  const forbidden = Object.keys(env).find((name) => CHOOSES_PROGRAM.test(name));
  if (forbidden) {
    const fix = 'Set it on the controller, and pass it on with --cluster-exec-env.';
    throw invalidSecret(registration, `sets ${forbidden} for its program, which a Secret may not`, fix);
  }
  return execPlugin({
    apiVersion,
    command,
    args,
    env: { ...inherited(['PATH', 'HOME', ...allowance.variables]), ...env },
    interactiveMode: 'Never',
    unattended: true,
    installHint,
    cluster: provider.provideClusterInfo ? clusterInfo(endpoint, config) : undefined,
  });
}

function helperForAws({ clusterName = '', roleARN, profile }: NonNullable<ClusterConfig['awsAuthConfig']>): Provider {
  const flags = [
    `--cluster-name=${clusterName}`,
    roleARN && `--role-arn=${roleARN}`,
    profile && `--profile=${profile}`,
  ];
  const args = ['aws', ...flags.flatMap((flag) => flag || [])];
  return { command: ARGO_HELPER, args, apiVersion: 'client.authentication.k8s.io/v1beta1' };
}

/** `aws eks get-token` takes the same flags as `argocd-k8s-auth aws`. */
function standInFor(provider: Provider, registration: Registration): Provider {
  const [cloud = '', ...flags] = provider.args ?? [];
  if (cloud === 'aws') {
    const args = ['eks', 'get-token', '--output=json', ...flags];
    return { ...provider, command: 'aws', args, installHint: "Put the AWS CLI on the controller's PATH." };
  }
  throw invalidSecret(
    registration,
    `signs in with ${ARGO_HELPER}, which is part of Argo CD`,
    `Use ${STAND_INS[cloud] ?? "your cloud's own plugin"} instead, or put ${ARGO_HELPER} on PATH and allow it with --allow-cluster-exec.`,
  );
}

function inherited(globs: readonly string[]): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => globs.some((glob) => matchesGlob(glob, name))),
  );
}

function clusterInfo(endpoint: Endpoint, config: ClusterConfig): object {
  const { certificateAuthority } = endpoint;
  return {
    server: endpoint.server,
    'tls-server-name': endpoint.tlsServerName,
    'insecure-skip-tls-verify': endpoint.insecureSkipTlsVerify,
    'certificate-authority-data': certificateAuthority && Buffer.from(certificateAuthority).toString('base64'),
    'proxy-url': endpoint.proxyUrl,
    'disable-compression': config.disableCompression,
    config: config.execProviderConfig?.config ?? null,
  };
}
