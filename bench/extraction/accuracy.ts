import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { isPostHeading } from '../../src/core/post-heading.ts'
import { CACHE } from '../../test/kit/install.ts'
import { foldOf, readHtml, type Truth } from '../../training/extract/pack.ts'
import { printTable } from '../report.ts'
import { foldModels } from './fold-models.ts'
import type { Ours } from './ours.ts'
import type { Peer } from './peers.ts'

type Outputs = Map<string, string>

const SETS = ['wcxb', 'trafilatura', 'fundus']
const BATCH = 50

export async function printAccuracy(pack: string, truths: Truth[], ours: Ours, peers: Record<string, Peer>) {
  const { score } = await import(pathToFileURL(join(pack, '../score-extraction.mjs')).href)
  const models = foldModels(pack).map((file) => ours.readModel(file))
  const read = (truth: Truth) =>
    ours.extractPage(ours.parseHtml(readHtml(pack, truth)), truth.url, models[foldOf(truth)]).markdown
  const columns: Outputs[] = [new Map(truths.map((truth) => [truth.id, read(truth)]))]
  for (const [name, peer] of Object.entries(peers)) columns.push(await outputsOf(name, peer, pack, truths))

  const scores = columns.map((outputs) => score(truths, outputs).sets)
  const row = (name: string, pick: (sets: (typeof scores)[0]) => Record<string, number>) => {
    const [{ pages, precision, recall, f1 }, ...others] = scores.map(pick)
    return [
      name,
      pages,
      ...[precision, recall, f1, ...others.map((other) => other.f1)].map((value) => value.toFixed(3)),
    ]
  }
  const bare = [...columns[0]].map(
    ([id, markdown]) =>
      [
        id,
        markdown
          .split('\n')
          .filter((line) => !isPostHeading(line))
          .join('\n'),
      ] as const,
  )
  const { wcxb } = score(truths, new Map(bare)).sets
  console.log(
    `Without the posts' headings, WCXB's F1 is ${wcxb.f1.toFixed(3)}, and its forums' ${wcxb.types.forum.f1.toFixed(3)}.`,
  )
  console.log("Doornote's F1 is cross-validated: each page is read by a model that was trained without its site.\n")
  printTable(
    ['Set', 'Pages', 'Precision', 'Recall', 'Doornote F1', ...Object.keys(peers)],
    [
      ...SETS.map((set) => row(set, (sets) => sets[set])),
      ...Object.keys(scores[0].wcxb.types).map((type) => row(`wcxb: ${type}`, (sets) => sets.wcxb.types[type])),
    ],
  )
}

/** A peer's Markdown for every page. It takes minutes and never changes, so it is kept between runs. */
export async function outputsOf(name: string, peer: Peer, pack: string, truths: Truth[]): Promise<Outputs> {
  const file = join(CACHE, 'extraction-outputs', `${name}.json`)
  mkdirSync(dirname(file), { recursive: true })
  const outputs: Outputs = new Map(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [])
  const missing = truths.filter(({ id }) => !outputs.has(id))
  if (missing.length > 0) console.error(`${name} reads ${missing.length} pages, once.`)
  for (let start = 0; start < missing.length; start += BATCH) {
    const batch = missing.slice(start, start + BATCH)
    const read = await peer(batch.map((truth) => ({ url: truth.url, html: readHtml(pack, truth) })))
    for (const [at, { id }] of batch.entries()) outputs.set(id, read.outputs[at])
    writeFileSync(file, JSON.stringify([...outputs]))
  }
  return outputs
}
