import * as z from 'zod';
import { jsonOrNothing } from '../../kube/json-or-nothing.ts';
import { Problem } from '../../model/problem.ts';
import { isDigest } from '../archives/archives.ts';
import type { Packing } from '../archives/unpack.ts';

const FORMATS = new Map<string, Packing['format']>([
  ['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'chart'],
  ['application/vnd.oci.image.layer.v1.tar+gzip', 'tar+gzip'],
  ['application/vnd.oci.image.layer.v1.tar', 'tar'],
  ['application/vnd.docker.image.rootfs.diff.tar.gzip', 'tar+gzip'],
  ['application/vnd.cncf.flux.content.v1.tar+gzip', 'tar+gzip'],
]);
const HELM_CONFIG = 'application/vnd.cncf.helm.config.v1+json';
const LONGEST_QUOTED = 300;

/** With the lists too, or a registry would report one as absent. */
export const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');

const Manifest = z.object({
  config: z.object({ mediaType: z.string() }).optional(),
  layers: z.array(z.object({ mediaType: z.string(), digest: z.string().refine(isDigest) })),
});

/** The one layer that has the files. Others, such as a chart's provenance, are left alone. */
export function contentLayerOf(manifest: Buffer, name: string): { digest: string; format: Packing['format'] } {
  const invalid = (fault: string): Problem =>
    new Problem({
      reason: 'InvalidArtifact',
      message: `${name} ${fault}.`,
      fix: 'Publish it with "helm push", or with all its files in one layer of the type application/vnd.oci.image.layer.v1.tar+gzip.',
    });
  const { data } = Manifest.safeParse(jsonOrNothing(manifest.toString()));
  if (!data) throw invalid('is not one manifest with SHA-256 layers, and may be an image for several platforms');

  const isChart = data.config?.mediaType === HELM_CONFIG;
  const content = data.layers.flatMap(({ mediaType, digest }) => {
    // Helm before 3.7 gave a chart's layer this type.
    const format = isChart && mediaType === 'application/tar+gzip' ? 'chart' : FORMATS.get(mediaType);
    return format && (!isChart || format === 'chart') ? [{ digest, format }] : [];
  });
  if (content[0] && content.length === 1) return content[0];
  const types = JSON.stringify(data.layers.map(({ mediaType }) => mediaType)).slice(0, LONGEST_QUOTED);
  throw invalid(`has ${content.length} layers that Davit can unpack, where it needs one. Its layers are ${types}`);
}
