import type { Case } from '../../bench/passages/pack.ts'
import { FEATURES } from '../../src/evidence/passages/features.ts'
import { networkOf, type RankingNetwork } from '../../src/evidence/passages/ranking-network.ts'
import { exampleOf } from './examples.ts'
import { learn } from './learn.ts'

const FOLDS = 5

const pageOf = ({ set, documents, goldDocument }: Case) => `${set} ${documents[goldDocument].title}`

/** For each case, a ranker that has seen neither it nor any other question on its page. */
export function unseenRankers(cases: Case[]): (each: Case) => RankingNetwork {
  const examples = cases.map(exampleOf)
  const pages = [...new Set(cases.map(pageOf))].sort()
  const folds = new Map(cases.map((each) => [each, pages.indexOf(pageOf(each)) % FOLDS]))
  const networks = Array.from({ length: FOLDS }, (_, fold) =>
    networkOf(learn(examples.filter((_, index) => folds.get(cases[index]) !== fold)), FEATURES),
  )
  return (each) => networks[folds.get(each) as number]
}
