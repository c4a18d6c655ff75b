// npx tsx training/citations/train.ts
// Writes the matcher's weights from the whole dev pack. Run it again after a change to terms, sentences or features.
// bench/citations.ts gives its figures by cross-validation.
import { loadCitationCases } from '../../bench/citations/pack.ts'
import { save } from '../save.ts'
import { fitAcross } from './fit-across.ts'
import { fitModel } from './fit-model.ts'

const cases = await loadCitationCases()
const modelFor = (language: string) => fitModel(cases.filter(({ lang }) => lang === language)).model
const across = fitAcross(await loadCitationCases('across')).model
save('src/evidence/support/weights.json', { letters: modelFor('en'), dense: modelFor('ko'), across })
