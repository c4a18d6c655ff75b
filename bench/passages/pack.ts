import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'

export interface Case {
  id: string
  set: string
  lang: 'en' | 'ko'
  query: string
  documents: { title: string; text: string }[]
  goldDocument: number
  gold: { spans: [number, number][]; need: number }[]
}

interface Recall {
  recall: number
  overBudget: number
  notVerbatim: number
}

export interface Scores {
  sets: Record<string, Recall>
  languages: Record<string, Recall>
  all: Recall
}

export interface Pack {
  cases: Case[]
  /** The characters that stand for a budget of tokens in each language. */
  BUDGET: Record<number, Record<Case['lang'], number>>
  charge(passage: string, lang: Case['lang']): number
  scoreEvidence(cases: Case[], predictions: { id: string; passages: string[] }[], budget: number): Scores
}

/** The evidence pack with its own scorer. Where it is absent, this says so and ends the process. */
export async function openPack(
  folder = resolve(import.meta.dirname, '../../../shared/benchmarks/evidence'),
): Promise<Pack> {
  if (!existsSync(folder)) {
    console.log('Skipped: the evidence pack of ../shared is absent.')
    process.exit(0)
  }
  const load = (file: string) => import(pathToFileURL(join(folder, file)).href)
  const { loadEvidence } = await load('packs.mjs')
  return { ...(await load('score-evidence.mjs')), cases: loadEvidence(join(folder, 'dev/evidence')) }
}

export const percent = (share = Number.NaN) => (100 * share).toFixed(1)

export function printTable(header: string[], rows: (string | number)[][]): void {
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`)
  console.log()
}

/** The CPU milliseconds that `run` takes. */
export function cpuOf(run: () => void): number {
  const before = process.cpuUsage()
  run()
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}
