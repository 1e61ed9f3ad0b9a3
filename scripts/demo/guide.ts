import { join } from 'node:path';
import { BLANK, type Line, toned } from '../../src/cli/terminal/line.ts';
import type { Launchers } from './launchers.ts';
import { shellWord } from '../../src/cli/terminal/shell-word.ts';

interface Demo extends Launchers {
  kubeconfig: string;
  repository: string;
  log: string;
  url: string;
}

/** Where things are, and what to try. */
export function guide(demo: Demo): Line[] {
  return [
    BLANK,
    [toned('green', 'Every app is Synced and Healthy.'), ' The control plane is real; no container runs.'],
    BLANK,
    ['  Kubeconfig  ', demo.kubeconfig],
    ['  Repository  ', demo.repository],
    ['  Controller  ', `${demo.url}/metrics, ${demo.log}`],
    BLANK,
    ['Try these in another terminal. This kubectl and davit use the sandbox.'],
    ...Object.entries(suggestions(demo)).flatMap(([title, commands], index): Line[] => [
      BLANK,
      [toned('bold', `${index + 1}. ${title}`)],
      ...commands.map((command) => ['   ', toned('cyan', command)]),
    ]),
    BLANK,
    ['Changes appear below. Ctrl-C stops the demo and removes its files.'],
    BLANK,
  ];
}

/** Every path is whole, so that no line can reach the user's own cluster or repository if it is pasted alone. */
function suggestions(demo: Demo): Record<string, string[]> {
  const file = (path: string): string => shellWord(join(demo.repository, path));
  const git = `git -C ${shellWord(demo.repository)}`;
  const kubectl = shellWord(demo.kubectl);
  const davit = shellWord(demo.davit);
  return {
    'Commit a change, and it reaches the cluster.': [
      `sed -i.bak 's/replicas: 2/replicas: 3/' ${file('website/deployment.yaml')}`,
      `${git} commit -am 'Scale the website'`,
    ],
    'Change the cluster by hand, with kubectl scale, edit or delete, and Davit undoes it.': [
      `${kubectl} -n website scale deployment website --replicas=9`,
      `${kubectl} -n website get deployment website`,
    ],
    'Ship a pod that cannot pull its image (an annotation simulates that), and read why.': [
      `echo 'podAnnotations: {sandbox.davit.dev/outcome: image-pull-error}' >> ${file('podinfo/production.yaml')}`,
      `${git} commit -am 'Break podinfo'`,
    ],
    'Roll that back.': [`${git} revert --no-edit HEAD`],
    'With no controller: apply a second copy of the chart, then see what a value would change.': [
      `${davit} apply ${file('podinfo')} --yes`,
      `${davit} diff ${file('podinfo')} --set message=Ahoy`,
    ],
  };
}
