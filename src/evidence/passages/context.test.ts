import { expect, test } from 'vitest'
import { PARAGRAPHS } from '../../../test/kit/article.ts'
import { selectPassages } from '../select-passages.ts'

const ANSWER = 'Answer by joon · 2024-03-05 · score 12 · accepted'
const FACT = 'Grease the windlass with lithium paste every spring.'

test.each([
  ['in a long paragraph', `${PARAGRAPHS[3]} ${FACT} ${PARAGRAPHS[4]}`],
  ["under the post's own heading", `${PARAGRAPHS[3]}\n\n#### Windlass\n\n${FACT}\n\n${PARAGRAPHS[4]}`],
])("a passage %s brings its post's heading", (_, answer) => {
  const text = `## Question by mina · 2024-03-04\n\n${PARAGRAPHS.slice(0, 3).join(' ')}\n\n## ${ANSWER}\n\n${PARAGRAPHS[5]}\n\n${answer}`
  const [best] = selectPassages('windlass lithium paste', [{ title: 'Boats', text }], { maxTokens: 50 })
  expect(best.text).toContain(FACT)
  expect(best.context).toContain(ANSWER)
})
