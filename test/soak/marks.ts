/**
 * A mark is a unique word that identifies a key and one of its sessions. A receipt identifies one reply of an engine or
 * a site. Both are letters only, so masking leaves them alone.
 */
const inLetters = (number) => String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit])

export const markOf = (key, session) => `zq${key}zq${inLetters(session)}zq`
export const marksIn = (text) => [...new Set(text.match(/zq[a-p]+zq[a-j]+zq/g))]
export const keyIn = (mark) => mark?.split('zq')[1]

export const receiptOf = (number) => `xv${inLetters(number)}xv`
export const receiptsIn = (text) => text.match(/xv[a-j]+xv/g) ?? []

/** The words of a whole answer. A long one is far more than one read of a socket. */
export const answerTo = (marks, long) => [
  'Answer ',
  `for ${marks.join(' and ')}: `,
  ...Array(long ? 2000 : 3).fill('the tide 밀물 🌊 is "high" at the harbour and '),
  'so it ends',
]
