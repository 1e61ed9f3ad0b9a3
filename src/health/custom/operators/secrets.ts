import { conditionsOf } from '../../fields.ts';
import { degraded, healthy, progressing } from '../../verdict.ts';
import { type Clause, conditions, contract, decidedBy, field } from '../clauses.ts';

export const SECRETS: Record<string, Clause> = {
  'cert-manager.io/Certificate': contract(
    conditions({
      'Issuing=True': progressing,
      'Ready=True': healthy,
      'Issuing=False': degraded,
      // Ready turns False a moment before Issuing is set.
      'Ready=False/(DoesNotExist|MissingData|RequestChanged|SecretMismatch|IncorrectIssuer|InProgress|Pending)':
        progressing,
      'Ready=False': degraded,
    }),
  ),
  'cert-manager.io/Issuer|ClusterIssuer': decidedBy('Ready'),
  'external-secrets.io/ExternalSecret|PushSecret|SecretStore|ClusterSecretStore': decidedBy('Ready'),
  'external-secrets.io/ClusterExternalSecret': contract(
    // Older versions add a condition for each change, and leave the earlier ones true.
    conditions({ '(NotReady|PartiallyReady)=True|Ready=False': degraded, 'Ready=True': healthy }, (secret) =>
      conditionsOf(secret).slice(-1),
    ),
  ),
  'kubernetes-client.io/ExternalSecret': contract(field('status.status', { SUCCESS: healthy, 'ERROR.*': degraded })),
  'onepassword.com/OnePasswordItem': decidedBy('Ready'),
  'bitnami.com/SealedSecret': decidedBy('Synced'),
};
