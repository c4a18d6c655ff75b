// npx tsx training/passages/train.ts [PACK FOLDER]
// Trains on the sets whose licences allow it, and writes the ranker's weights. bench/passages.ts gives its recall by cross-validation.

import { openPack } from '../../bench/passages/pack.ts'
import { save } from '../save.ts'
import { exampleOf } from './examples.ts'
import { learn } from './learn.ts'

const { cases } = await openPack(process.argv[2])
save('src/evidence/passages/weights.json', [...learn(cases.map(exampleOf))])
