import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { dig } from '../../model/json.ts';
import { codeOf, explain, type Problem } from '../../model/problem.ts';
import { type Finished, run } from '../../programs/run.ts';
import { jsonOrNothing } from '../json-or-nothing.ts';
import { type Credential, type CredentialSource, credentialsFailed } from './credentials.ts';

export const EXEC_API_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];

export interface ExecPlugin {
  apiVersion: string;
  command: string;
  args: string[];
  /** The plugin's whole environment. */
  env: NodeJS.ProcessEnv;
  interactiveMode: 'Never' | 'IfAvailable' | 'Always';
  /** For a server: the plugin has a deadline and no terminal, even if this process has one. */
  unattended?: boolean;
  installHint?: string;
  /** The `spec.cluster` of an ExecCredential, for a plugin that asked for it with `provideClusterInfo`. */
  cluster?: object;
}

const UNATTENDED_LIMITS = { timeoutMs: 60_000, maxOutputBytes: 2 ** 20 };
const STDIN = 0;
const STDERR = 2;

/** Gets credentials from a program, by Kubernetes' ExecCredential protocol. */
export function execPlugin(plugin: ExecPlugin): CredentialSource {
  return async (signal) => {
    const { exitCode, stdout, stderr } = await runPlugin(plugin, signal);
    if (exitCode === 0) return credentialIn(stdout, plugin);
    const ending = exitCode === null ? 'was killed' : `exited with ${exitCode}`;
    throw failed(plugin, `${ending}${stderr ? `:\n${stderr}` : '.'}`, 'Sign in with it again, or run it by hand.');
  };
}

async function runPlugin(plugin: ExecPlugin, signal: AbortSignal): Promise<Finished> {
  const { apiVersion, command, args, cluster, interactiveMode, installHint } = plugin;
  const interactive = interactiveMode !== 'Never' && isatty(STDIN);
  if (interactiveMode === 'Always' && !interactive) {
    throw failed(plugin, 'needs a terminal, and there is none.', 'Run Davit in a terminal, or use other credentials.');
  }
  const info = JSON.stringify({ apiVersion, kind: 'ExecCredential', spec: { interactive, cluster } });
  const env = { ...plugin.env, KUBERNETES_EXEC_INFO: info };
  try {
    if (!plugin.unattended && (interactive || isatty(STDERR)))
      return await runAttended({ ...plugin, env }, interactive, signal);
    return await run(command, args, { ...UNATTENDED_LIMITS, env, signal });
  } catch (error) {
    signal.throwIfAborted();
    const { reason, message } = explain(error);
    if (reason === 'ProgramMissing' || codeOf(error) === 'ENOENT') {
      throw failed(plugin, 'was not found.', installHint?.trim() || 'Install it, and put it on PATH.');
    }
    throw failed(plugin, `failed: ${message}`, 'Run it by hand to see what it needs.');
  }
}

/** A person is there, so the plugin shares the terminal, where it may show a link or ask for a code, and has no deadline. */
async function runAttended(plugin: ExecPlugin, interactive: boolean, signal: AbortSignal): Promise<Finished> {
  const { command, args, env } = plugin;
  const child = spawn(command, args, { env, signal, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'] });
  const [stdout] = await Promise.all([buffer(child.stdout), once(child, 'close')]);
  return { exitCode: child.exitCode, stdout, stderr: '' };
}

/** No message quotes the output, which holds the secret. */
function credentialIn(stdout: Buffer, plugin: ExecPlugin): Credential {
  const invalid = (fault: string): Problem =>
    failed(plugin, `printed ${fault}.`, 'Update the plugin, or correct the apiVersion and args that it is given.');
  const printed = jsonOrNothing(new TextDecoder().decode(stdout));
  if (printed === undefined) throw invalid('something other than JSON');
  if (dig(printed, 'apiVersion') !== plugin.apiVersion) throw invalid(`no ExecCredential of ${plugin.apiVersion}`);

  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp']
    .map((field) => dig(printed, 'status', field))
    .map((value) => (typeof value === 'string' ? value : ''));
  if (!cert !== !key) throw invalid('only one of a client certificate and its key');
  if (!token && !cert) throw invalid('neither a token nor a client certificate');
  const expiresAt = expiry ? Date.parse(expiry) : undefined;
  if (Number.isNaN(expiresAt)) throw invalid('an expirationTimestamp that is not a time');
  return { token, certificate: cert && key ? { cert, key } : undefined, expiresAt };
}

function failed({ command }: ExecPlugin, what: string, fix: string): Problem {
  return credentialsFailed(`The credential plugin ${command} ${what}`, fix);
}
