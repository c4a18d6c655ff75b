const ENGLISH = `a about after all also am an and any are as at be been being both but by can could d did do does during
each for from had has have he her him his how i if in into is it its ll m many me much my of on or our please re s she
should so some such t tell than that the their them then there these they this those to ve was we were what when where
which while who whom whose why will with would you your`

const KOREAN = `무엇 무엇인가 무엇인가요 무엇인지 무엇입니까 무엇일까 무슨 뭐 뭐야 뭐지 뭔가 뭔가요 뭐예요 누구 누가 누군가 언제 어디
어느 어떤 어떻게 어떠한 얼마 얼마나 몇 왜 및 또는 그리고 그 이 저 것 수 등 대해 대한 대하여 있는 있나 있나요 있는가 있을까 하는
되나 되나요 되는가 인가 인가요 알려줘 알려주세요 설명해 주세요 각각 이러한 통해 있는지 있으며 있습니까 있었나 어떠한가요 말해줘 설명하시오 설명해 주세요 은 는 가 을 를 의 에 와 과`

/** Question words and function words, which say nothing about the topic. */
export const STOP_WORDS: ReadonlySet<string> = new Set(`${ENGLISH} ${KOREAN}`.split(/\s+/))

/** Chinese and Japanese question words and particles, which no space sets apart. */
export const UNSPACED_STOP_WORDS =
  /[为為]什[么麼]|什[么麼]|怎[么麼][样樣]?|多少|如何|哪[里裡个個些]?|[请請][问問]|[的是吗嗎呢谁誰]|について|教えて|ください|[でま]すか?|とは|どこ|いつ|いくら|なぜ|[のはをがに](?![ぁ-ん])/g

const ENDINGS = `은 는 이 가 을 를 의 에 와 과 도 로 만 으로 에서 에게 에는 에도 에서는 에서의 으로는 로는 으로서 로서 부터 까지 보다
처럼 이란 란 이나 이며 이고 이다 인 인가 인가요 인지 일까 일까요 입니까 입니다 이야 였나 였나요 였는가 이었나 이었는가 한 된 할 될 하는
되는 하고 하여 했던 하였나 했나 했나요 했는가 하였는가 하나요 하는가 하는지 되나요 되는가 되었나 되었나요 되었는가 됐나 했을까 나요 는가
하였는지 했는지 되는지 되었는지 는지 하며 되며 하였으며 했으며 되었으며 하기 하려면 하면 되면 해 돼 되어 하게 되게 했다 한다 된다 됐다 합니까
됩니까 할까요 될까요 한가 한가요 이라는 라는 이라고 라고 들은 들이 들을 들의 들에게 과의 와의 로부터 으로부터 부터는 에요 예요 이에요`

export const KOREAN_ENDINGS: ReadonlySet<string> = new Set(ENDINGS.split(/\s+/))
const LONGEST_ENDING = 4

/** A Korean word without its particle or verb ending. A two-syllable word loses only an unambiguous particle. */
export function withoutEnding(word: string): string {
  if (word.length === 2) return '은는을를'.includes(word.charAt(1)) ? word.charAt(0) : word
  for (let length = Math.min(LONGEST_ENDING, word.length - 1); length > 0; length--) {
    if (KOREAN_ENDINGS.has(word.slice(-length))) return word.slice(0, -length)
  }
  return word
}
