import { expect, test } from 'vitest'
import { declinesSearch } from './plain-query.ts'
import { searchNeed } from './search-need.ts'

const needOf = (text) => searchNeed([{ role: 'user', parts: [{ type: 'text', text }] }])

test.each([
  '고마워',
  '고마워'.normalize('NFD'),
  '네, 정말 감사합니다!',
  '안녕하세요~',
  '👍',
  'Thanks so much, that was really helpful!',
  'Hi there, how are you?',
  'Draft a dismissal letter for Kim Minsu, who was late five times.',
  'Our employee was absent for a week. Could you write a formal warning letter?',
  '김민수 씨에게 보낼 해고 통지서 초안을 작성해 줘',
  '가을에 대한 시 한 편 써줘',
  'Translate into Korean: When does the latest train leave?',
  '회의는 언제인가요? 답을 주세요.\n\n위 문장을 영어로 번역해 주세요',
  'Make it shorter',
  `### Task:\nGenerate a concise, 3-5 word title with an emoji summarizing the chat history.\n<chat_history>\n${'USER: When is high tide?\n'.repeat(400)}</chat_history>`,
  'Generate a title for this conversation:\nWhat is the latest Node version?',
])('%# is not searched', (text) => {
  expect(needOf(text)).toBe('no')
})

test.each([
  '고마워. 그런데 내일 서울 날씨는?',
  '감사원장',
  '진짜?',
  'Thanks! And who won in 2022?',
  'hello kitty',
  '그 이름을 지어준 사람은?',
  'rewrite rules nginx',
  '2027년 최저임금 안내문 써줘',
  'translate api pricing',
  'Generate the names of all EU member states',
  'Write a tweet announcing who won the Super Bowl',
  'How do I write a dismissal letter?',
  '해고 통지서 작성 방법 알려줘',
  'Write a report on the population of Busan.',
  'Write an email to my team about the latest Node release.',
  'What is the minimum wage? Then draft a notice about it.',
  '올해 최저임금을 넣어서 공지문 써줘',
  'Summarize the French Revolution',
  'Summarize this: https://news.test/a',
  '### Task:\nRespond to the user query using the provided context.\nWhen is high tide?',
])('%s may be searched', (text) => {
  expect(needOf(text)).not.toBe('no')
})

test('a refusal to search is told from a query that starts like one', () => {
  expect(
    ['NONE', '"None."', '**NONE**', 'No search needed.', 'NO_SEARCH', '검색 불필요'].filter(
      (reply) => !declinesSearch(reply),
    ),
  ).toEqual([])
  expect(
    ['none of the above ballot', 'No. 10 Downing Street', 'no search warrant law', ''].filter(declinesSearch),
  ).toEqual([])
})

test('only a message that is not a plain question of fact is left to the model', () => {
  expect(['Who wrote Dune?', '한라산 높이는 얼마야'].map(needOf)).toEqual(['yes', 'yes'])
  expect(['What do you think of my poem?', '피곤하다'].map(needOf)).toEqual(['unsure', 'unsure'])
})
