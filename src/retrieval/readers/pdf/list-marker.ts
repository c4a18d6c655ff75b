export const BULLET = /^[•●▪■◦‣∙·⦁◾▫➢➤►▶◆◇♦\-–—*]$/
/** Korean documents nest their items with these signs, so they are kept as they are. */
const SIGN = /^[□○◯◎ㅇ❍❏❑▢※☞⇒→▷▸☐☑✓①-⑳㉠-㉭㉮-㉻➀-➓❶-❿•●▪■◦▶◆◇]/
const NUMBERING = /^(\(?(\d{1,3}|[a-zA-Z]|[ivx]{1,4}|[가나다라마바사아자차카타파하])[.)]|\[\d{1,3}\]|\*{1,3})$/

/** Whether a line that starts with this word starts an item of a list. */
export const isListMarker = (word: string) => isBullet(word) || NUMBERING.test(word)

export const isBullet = (word: string) => BULLET.test(word) || SIGN.test(word) || word.startsWith('․')

/** A marker that no sentence has in its middle, where a line might happen to break. */
export const isSureMarker = (word: string) => SIGN.test(word) || /^[‣∙⦁◾▫➢➤►♦]$/.test(word)
