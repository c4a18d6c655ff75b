import { type Message, textOf } from '../core/message.ts'

// These rules know only the plain cases, in English and Korean. Whatever they do not match may be searched.

/** An instruction stands at the start or the end of a long message. */
const EDGE_CHARACTERS = 1500
const MAX_SMALL_TALK_CHARACTERS = 120

const anyOf = (...words: string[]) => `(?:${words.join('|')})`
const pattern = (source: string, flags = 'i') => new RegExp(source, flags)

const SMALL_TALK_ENGLISH = anyOf(
  'h+i+|hello+|he+y+|hiya|howdy|yo|greetings|good ?(?:morning|afternoon|evening|night|day|bye)|morning|bye|cya|cheers',
  'see (?:you|ya)|talk (?:to you )?(?:later|soon)|take care|have a (?:good|great|nice|lovely) \\w+|(?:nice|good|pleased) to (?:meet|see) you',
  "how are you(?: doing)?|how(?:['’]s| is) it going|what['’]?s up|who are you|what can you do|what(?:['’]s| is) your name|are you there",
  'thanks?(?: you| u)?|thx|ty|(?:i )?appreciated?(?: it| that)?|for (?:the|your|all the) \\w+|for (?:\\w+ing|everything|that|now)|no thanks',
  "ok(?:ay)?|alright|got it|understood|i see|makes sense|sounds good|never ?mind|no (?:problem|worries)|sorry|my bad|(?:that['’]s|that is) (?:all|it)",
  'great|good|nice|cool|perfect|awesome|excellent|wonderful|amazing|helpful|help(?:s|ed)|work(?:s|ed)|well done|(?:exactly|just) what i (?:needed|wanted)|good job|lol|(?:ha){2,}|wow|oh|ah',
  "(?:that|this|it|you)(?:['’](?:s|re)| is| was| are| were)?|so|very|much|really|super|many|a (?:lot|ton|bunch)|again|there|all|everyone|and|later|soon|tomorrow|today",
)
const SMALL_TALK_KOREAN = anyOf(
  '(?:안녕|반가|반갑|고마[워웠]|고맙|수고|고생|미안|죄송|알겠|알았|괜찮|훌륭)[하히해했합많습니세셨시십었았어워요다까용여네군으운]*',
  '(?:감사|최고|완벽|대박|이해|확인)(?:[하해했합드됐되이예입][^\\s.!?]{0,4})?|좋(?:아요?|네요?|습니다|다|군요)|땡큐|굿+|하이|헬로|ㅎㅇ|[ㅋㅎㅠㅜㄱㅅㅇㅂ]+|오케이|그렇(?:구나|군요)',
  '좋은 ?(?:아침|하루|저녁|밤|주말)(?:이에요|입니다|이야| ?(?:보내|되)(?:세요)?)?|잘 ?(?:자|가|있어|지내|지냈어|부탁(?:해|드려|합니다|드립니다))(?:요|세요)?|계세요|가세요|주무세요',
  '(?:또|다음에|내일|나중에) ?(?:봐요?|보자|만나요?|뵐게요|올게요?)|도움이? ?(?:많이 )?(?:됐|되었)[가-힣]{1,3}|(?:알려|도와|답변해|설명해) ?(?:줘서|주셔서)|덕분에|(?:해결|이해)(?:됐|했)[가-힣]{1,3}',
  '(?:너는?|넌|당신은) ?(?:누구|이름이 뭐)[가-힣]{0,3}|만나서|정말|진짜|너무|아주|많이|오늘도|답변|네+|넵|예|응+|그래요?|아하?|오+|와+',
)
const SMALL_TALK = pattern(
  `(?<![\\p{L}\\p{N}])${anyOf(SMALL_TALK_ENGLISH, SMALL_TALK_KOREAN)}(?![\\p{L}\\p{N}])`,
  'giu',
)

/** What chat programs ask in the background: a title, tags or follow-ups for the conversation. */
const CHAT_CHORE = pattern(
  anyOf(
    '^### Task:\\s*(?:Generate|Suggest|Analyze the chat|You are an autocompletion)',
    '\\b(?:generate|create|write|provide|give|suggest)\\b[^\\n.?]{0,60}\\b(?:title|tags)\\b[^\\n.?]{0,50}\\b(?:the|this|our|following) (?:chat|conversation|dialogue)\\b',
    '\\b(?:summari[sz]e|name) (?:the|this|our) (?:chat|conversation|discussion)\\b[^\\n?]{0,80}\\btitle\\b',
    '(?:대화|채팅)[^\\n.?]{0,20}제목[^\\n.?]{0,20}(?:지어|만들어|생성해|붙여|정해) ?(?:줘|주세요|봐)',
  ),
)

const ASKS =
  "^(?:(?:please|kindly|now|ok|okay|also|then|just|(?:can|could|would|will) you|help me(?: to)?|i(?: need| want|['’]d like| would like)(?: you)? to|let['’]s),? )*"
const KOREAN_ASKS = '(?:\\s?(?:줘|주세요|주라|줄래|주실|주시|주겠|줄 ?수|봐|보세요|다오)|요?[.!~]*$|라[.!]*$)'

const GENRES_ENGLISH =
  'letter|e-?mail|message|note|memo|notice|reply|response|apology|invitation|announcement|speech|toast|poem|haiku|limerick|sonnet|song|rap|story|tale|joke|riddle|slogan|tagline|caption|greeting|card|resume|cv|bio|agenda|template|contract|ad|dialogue|function|script|program|class|regex|sql|tests?|code|names? (?:for|ideas)'
const GENRES_KOREAN =
  '편지|메일|메시지|문자|[가-힣]*(?:통지|통보|사직|소개|계약|경위|시말|추천|품의|사유)서|자소서|공지|[가-힣]*(?:안내|사과|공|반성|감사|통보|통지)문|초대장|청첩장|답장|답변|인사말|축사|건배사|연설|(?<![가-힣])시(?=[를 ])|[삼이사]행시|소설|동화|이야기|농담|문구|슬로건|카피|대본|일기|함수|코드|스크립트|쿼리|정규식'

/** A request to write something that is made up rather than looked up. */
const COMPOSES = pattern(
  anyOf(
    `${ASKS}(?:write|draft|compose|create|generate|make up|come up with|brainstorm)(?: me| us| up)? (?:(?!(?:about|on|of|for)\\b)[\\w'’-]+,? ){0,5}(?:${GENRES_ENGLISH})s?\\b`,
    "^i(?: need| want|['’]d like) an? (?:\\w+ ){0,3}(?:letter|e-?mail|poem|toast|speech|slogan) (?:for|to)\\b",
    `${ASKS}tell (?:me|us) (?:a|another) (?:\\w+ )?(?:joke|riddle|bedtime story)`,
    `(?:${GENRES_KOREAN})(?:(?!방법|법 |에 대해|에 관해|역사|차이)[^.?]){0,30}(?:써|작성해|(?:작성|초안) ?(?:좀 )?부탁[가-힣]*|만들어|지어|짜)${KOREAN_ASKS}`,
    `(?:(?:농담|아재 ?개그) ?(?:하나|좀)? ?해|(?:이름|제목)[^.?]{0,12}지어|(?:문구|멘트|인사말)[^.?]{0,8}추천해)${KOREAN_ASKS}`,
  ),
)

/** A request to rework text that the conversation already holds. */
const EDITS = pattern(
  anyOf(
    `${ASKS}(?:translate|rewrite|rephrase|reword|paraphrase|proofread|polish|shorten|reformat|refactor)(?:\\W*$| (?:this|that|it|these|my|the (?:following|above|text))\\b)`,
    `${ASKS}translate\\b.* (?:in)?to \\w`,
    `${ASKS}(?:summari[sz]e|edit|improve|simplify|fix|correct|format|expand) (?:(?:this|that|it|these)(?: (?:text|paragraph|sentence|e-?mail|draft|code|essay|letter|notes))?(?=\\W*$|:| (?:in|into|for|to|as|please)\\b)|the (?:following|above|text|grammar|spelling|typos?)|my )`,
    `${ASKS}make (?:it|this|that) (?:sound |a bit |a little )?(?:more|less|shorter|longer|friendlier|simpler|funnier)`,
    `(?:번역|교정|윤문|퇴고|첨삭)(?: ?좀)? ?(?:해|부탁[가-힣]*)${KOREAN_ASKS}|(?:다듬어|고쳐 ?써|다시 써)${KOREAN_ASKS}`,
    '어로 번역$',
    `(?:맞춤법|오타|문법|띄어쓰기)[^.?]{0,10}(?:고쳐|검사해|봐|수정해)${KOREAN_ASKS}`,
    `(?:(?:^|\\s)(?:이|그|위|아래|다음)의? ?(?:글|문장|문단|내용|메일|텍스트|대화|회의록)|이거|이걸|방금)[^.?]{0,30}(?:요약해|줄여|고쳐|바꿔)${KOREAN_ASKS}`,
    `(?:짧게|길게|정중하게|공손하게|자연스럽게|부드럽게|존댓말로|반말로|영어로|한국어로) ?(?:바꿔|고쳐|줄여)${KOREAN_ASKS}`,
  ),
)

/** Words that ask for facts, even inside a writing task. */
const WANTS_FACTS = pattern(
  anyOf(
    "\\b(?:search|look (?:it |this |that )?up|find out|research|cit(?:e|ing|ations)|sources|latest|recent|current|up.to.date|news|today['’]s|yesterday['’]s|this year['’]s|statistics|facts?|fact.check|according to|history of|tell me about)",
    '\\b(?:\\w+ing|explains?|says?|tells?(?: \\w+)?|about|on|with) (?:who|what|when|where|which|why|how)\\b|\\b(?:explaining|listing|comparing)\\b',
    'https?://',
    // A year that is not part of a date.
    '\\bthe \\d{4}\\b|\\d{4}년(?! ?\\d+월)',
    '검색|찾아|조사해|알아봐|알려 ?(?:줘|주세요)|출처|근거|최신|최근|현재|현행|올해|요즘|뉴스|통계|시세|환율|날씨',
  ),
)
const QUESTION =
  /[?？]\s*$|^(?:what|who|when|where|which|why|how)\b|궁금|얼마|언제|(?:뭐야|뭔가요|인가요|나요|까요)\W*$/i
const QUOTED = /```[\s\S]*?(?:```|$)|"[^"\n]*"|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)/g

const ASKS_WHAT = /\b(?:what|who|when|where|which|why|how)\b|누[구가]|언제|어디|얼마|몇|무엇|무슨|뭐|왜|어떻게/i
/** A question about the speakers or their own text may need no facts. */
const PERSONAL = /\b(?:you|your|my|this|that)\b|(?:^|\s)(?:너|넌|네가|내|제|이거|이 글|방금)(?:\s|는)/i

/**
 * Whether the user's last message needs a search. `no` is a greeting, thanks, a writing task or a chat program's own
 * chore. `yes` is a plain question of fact, which a small model would too often decline to search for.
 */
export function searchNeed(messages: readonly Message[]): 'no' | 'yes' | 'unsure' {
  const { parts = [] } = messages.findLast(({ role }) => role === 'user') ?? {}
  const whole = textOf(parts).trim()
  const edges =
    whole.length > 2 * EDGE_CHARACTERS ? `${whole.slice(0, EDGE_CHARACTERS)}\n${whole.slice(-EDGE_CHARACTERS)}` : whole
  const text = edges.normalize('NFC')
  if (isSmallTalk(text) || CHAT_CHORE.test(text) || isWritingTask(text)) return 'no'
  const isQuestion = QUESTION.test(text) && ASKS_WHAT.test(text) && !PERSONAL.test(text)
  return isQuestion && !text.includes('\n') ? 'yes' : 'unsure'
}

function isSmallTalk(text: string): boolean {
  if (text.length > MAX_SMALL_TALK_CHARACTERS || /[\p{L}\p{N}]/u.test(text.replace(SMALL_TALK, ''))) return false
  // "Really?" and "진짜?" doubt the last answer.
  return !/[?？]/.test(text) || /\b(?:you|your|going|up|hi|hello|hey)\b|안녕|지[내냈]|누구|이름/i.test(text)
}

function isWritingTask(text: string): boolean {
  const lines = text.replace(QUOTED, '…').split(/\n+|:(?:\s+|$)/)
  if (lines.some((line) => /^\s*https?:\S+\s*$/.test(line))) return false
  // The text to edit may hold questions of its own, so only the instruction's line is read.
  const instruction = [lines[0], lines.at(-1)].find((line = '') => sentencesOf(line).some((each) => EDITS.test(each)))
  const sentences = (instruction ? [instruction] : lines).flatMap(sentencesOf)
  const isTask = (sentence: string) => EDITS.test(sentence) || COMPOSES.test(sentence)
  const asksForFacts = (sentence: string) =>
    WANTS_FACTS.test(sentence) || (QUESTION.test(sentence) && !isTask(sentence) && !isSmallTalk(sentence))
  return sentences.some(isTask) && !sentences.some(asksForFacts)
}

function sentencesOf(line: string): string[] {
  return line
    .split(/(?<=[.?!？。])\s+|,? (?:and|then) (?=what|who|when|where|which|why|how)/)
    .map((sentence) => sentence.trim())
}
