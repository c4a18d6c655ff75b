import { cpuOf, percent, printTable } from '../report.ts'
import type { Case, Pack } from './pack.ts'

export type Selector = (each: Case, maxCharacters: number) => string[]

const BUDGETS = [500, 1500]

/** Prints each selector's answer recall, by the pack's own scorer, and its CPU time. */
export function printRecall({ cases, BUDGET, scoreEvidence }: Pack, selectors: Record<string, Selector>): void {
  const sets = [...new Set(cases.map(({ lang, set }) => `${lang}/${set}`))].sort()
  const rows = Object.entries(selectors).flatMap(([name, select]) =>
    BUDGETS.map((budget) => {
      const predictions: { id: string; passages: string[] }[] = []
      const times = ['en', 'ko'].map((lang) => {
        const own = cases.filter((each) => each.lang === lang)
        const cpu = cpuOf(() => {
          for (const each of own) predictions.push({ id: each.id, passages: select(each, BUDGET[budget][each.lang]) })
        })
        return own.length > 0 ? (cpu / own.length).toFixed(2) : '-'
      })
      const scores = scoreEvidence(cases, predictions, budget)
      if (scores.all.overBudget + scores.all.notVerbatim > 0)
        throw new Error(`${name} went over budget or changed a passage.`)
      const recalls = [scores.languages.en, scores.languages.ko, ...sets.map((set) => scores.sets[set])]
      return [name, budget, ...recalls.map((each) => (each ? percent(each.recall) : '-')), ...times]
    }),
  )
  printTable(['Answer recall, %', 'Tokens', 'English', 'Korean', ...sets, 'CPU ms, en', 'CPU ms, ko'], rows)
}
