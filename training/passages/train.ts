// npx tsx training/passages/train.ts [PACK FOLDER]
// Prints answer recall by cross-validation, then trains on every case and writes the ranker's weights.

import { type Case, openPack } from '../../bench/passages/pack.ts'
import { printRecall } from '../../bench/passages/recall.ts'
import { FEATURES } from '../../src/evidence/passages/features.ts'
import { networkOf } from '../../src/evidence/passages/network.ts'
import { selectWith } from '../../src/evidence/select-passages.ts'
import { exampleOf } from './examples.ts'
import { learn } from './learn.ts'
import { save } from './save.ts'

const FOLDS = 5

const pack = await openPack(process.argv[2])
const examples = pack.cases.map(exampleOf)

// Questions on one page share a fold, so a ranker is never tried on a page whose answers it has seen.
const pageOf = ({ set, documents, goldDocument }: Case) => `${set} ${documents[goldDocument].title}`
const pages = [...new Set(pack.cases.map(pageOf))].sort()
const foldOf = (each: Case) => pages.indexOf(pageOf(each)) % FOLDS
const networks = Array.from({ length: FOLDS }, (_, fold) =>
  networkOf(learn(examples.filter((_, index) => foldOf(pack.cases[index]) !== fold)), FEATURES),
)
printRecall(pack, {
  'Cross-validated': (each, maxCharacters) =>
    selectWith(networks[foldOf(each)], each.query, each.documents, { maxCharacters }).map(({ text }) => text),
})

save('weights.json', [...learn(examples)])
