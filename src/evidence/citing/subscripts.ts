const VARIABLE =
  '(?:[a-z]|arr|array|lst|args|argv|vec|nums|buf|str|obj|dict|tuple|df|dp|xs|foo|bar|tmp|idx|ptr|mat|res|val|배열)'
/** A name that only code has: a usual variable, snake or camel case, a member or a call. */
const CODE_NAME = new RegExp(
  String.raw`(?:(?:^|(?<!\d)[\s(=+*/,-])${VARIABLE}\d?|\w_\w*[a-zA-Z\d]|\b[a-z]{3,}[A-Z][a-z]\w*|\w\(\))$`,
)
const EARLIER_SUBSCRIPT = /\w(?:\[[\w:]{1,8}\])+$/
/** Everyday words that are usual variables too. */
const WORD_OR_VARIABLE = /\b(?:list|items?|data|values?|results?|rows?|matrix|numbers|names|parts|lines|match)$/
const OPERATOR = /[=∈×] ?$/
const BEFORE_A_LIST =
  /(?:\b(?:interval|array|vector|shape|returns|prints|between|lies in|the list|a list)|리스트|구간|배열|벡터)[은는:]? ?$/
/** Words that a value follows more often than a citation does. */
const BEFORE_A_VALUE =
  /(?:\b(?:is|are|be|becomes|gives|equals|list|set|range|sequence|tuple)|[은는]|범위|목록|집합):? $/
const CODE_CONTINUES = /^(?: ?[=+*<>] ?[\w=]| = |\.[a-z_]|\[[a-z0])/
const CLAUSE_ENDS = /^(?:[.,;:!?)|*\r\n]|$| [A-Z|]| *[\r\n]| +$)/

/** How many characters after the brackets are needed to classify them. */
export const SUBSCRIPT_LOOKAHEAD = 3

/** Whether the brackets directly follow a Latin word. If so, the text after them is needed too. */
export const followsName = (before: string) => /[a-zA-Z_]\d?$/.test(before)

/** Tells `array[1]` and `x = [1, 2]` from `Seoul[1].` It is `unclear` for a plain word in mid-clause. */
export function subscriptVerdict(before: string, brackets: string, after: string): 'code' | 'marker' | 'unclear' {
  if (!/^\[\d/.test(brackets)) return 'marker'
  if (OPERATOR.test(before) || (brackets.includes(',') && BEFORE_A_LIST.test(before))) return 'code'
  if (before.endsWith(' ')) return brackets.includes(',') && BEFORE_A_VALUE.test(before) ? 'unclear' : 'marker'
  if (CODE_NAME.test(before)) return 'code'
  const earlier = EARLIER_SUBSCRIPT.exec(before)
  if (earlier)
    return /\[(?:0|\D)/.test(earlier[0]) || CODE_NAME.test(before.slice(0, earlier.index + 1)) ? 'code' : 'marker'
  if (!followsName(before)) return 'marker'
  if (CODE_CONTINUES.test(after)) return 'code'
  if (WORD_OR_VARIABLE.test(before)) return 'unclear'
  return CLAUSE_ENDS.test(after) || !/\b[a-z]+\d?$/.test(before) ? 'marker' : 'unclear'
}
