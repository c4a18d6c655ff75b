import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import { packageFile } from '../../src/runtime/package-files.ts'

const OUTFILE = packageFile('.cache/extraction-bundle.mjs')
export const BUNDLE = pathToFileURL(OUTFILE).href
const MODULES = ['html-to-markdown', 'parse-html', 'extract-page', 'classifier/model']

export type Ours = typeof import('../../src/retrieval/readers/html/html-to-markdown.ts') &
  typeof import('../../src/retrieval/readers/html/parse-html.ts') &
  typeof import('../../src/retrieval/readers/html/extract-page.ts') &
  typeof import('../../src/retrieval/readers/html/classifier/model.ts')

/** Our code as it ships, bundled. Under tsx every closure is given a name at run time, which costs CPU. */
export async function loadOurs(): Promise<Ours> {
  await build({
    stdin: {
      contents: MODULES.map((name) => `export * from './${name}.ts'`).join('\n'),
      resolveDir: packageFile('src/retrieval/readers/html'),
    },
    outfile: OUTFILE,
    bundle: true,
    minifySyntax: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
  })
  return import(BUNDLE)
}
