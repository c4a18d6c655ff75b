import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { sharedData } from '../shared.ts'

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
  /** The cases of `nq-pages`, asked in Korean. */
  across: Case[]
  /** The characters that stand for a budget of tokens in each language. */
  BUDGET: Record<number, Record<Case['lang'], number>>
  charge(passage: string, lang: Case['lang']): number
  scoreEvidence(cases: Case[], predictions: { id: string; passages: string[] }[], budget: number): Scores
}

/** The evidence pack with its own scorer. */
export async function openPack(folder = sharedData('evidence')): Promise<Pack> {
  const load = (file: string) => import(pathToFileURL(join(folder, file)).href)
  const { loadEvidence, readJsonl } = await load('packs.mjs')
  const cases: Case[] = loadEvidence(join(folder, 'dev/evidence'))
  const questions: Pick<Case, 'id' | 'query'>[] = readJsonl(join(folder, 'dev/across/questions-ko.jsonl'))
  const across = questions.map((question) => ({ ...cases.find(({ id }) => id === question.id), ...question }))
  return { ...(await load('score-evidence.mjs')), cases, across }
}
