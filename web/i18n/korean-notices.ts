// The server writes its notices in English, for models and programs. A phrase that is not listed here stays as it is.

const NOUNS: Record<string, string> = {
  picture: '그림',
  drawing: '도형',
  chart: '차트',
  video: '동영상',
  comment: '메모',
  equation: '수식',
  'embedded object': '삽입된 개체',
  'embedded document': '삽입된 문서',
  'form field': '양식 필드',
  'form control': '양식 컨트롤',
  'unknown symbol': '알 수 없는 기호',
  'hidden shape': '숨겨진 도형',
  'hidden row': '숨겨진 행',
  'hidden cell': '숨겨진 셀',
}
const PAGES = String.raw`pages? (\d+(?:(?:-|, )\d+)*)`
const WORDS_ONLY = 'The collection "([^"]*)" was searched by words only: '

/** Each is a regular expression, and what replaces it. Of two that match at one place, the first counts. */
const PHRASES: [string, string][] = [
  [
    `${WORDS_ONLY}it has no vectors from its embeddings model yet`,
    '아직 벡터가 없어 "$1" 컬렉션을 단어로만 검색했습니다',
  ],
  [
    `${WORDS_ONLY}its embeddings model did not answer`,
    '임베딩 모델이 응답하지 않아 "$1" 컬렉션을 단어로만 검색했습니다',
  ],
  [
    'The query could not pick passages, so this is the page in order',
    '검색어로 구절을 고를 수 없어 페이지를 순서대로 보여 줍니다',
  ],
  ["Try key words in the page's language", '페이지의 언어로 된 핵심어를 써 보세요'],
  [
    String.raw`Nothing in this page of (\d+) characters matches the query`,
    '$1자인 이 페이지에 검색어와 맞는 내용이 없습니다',
  ],
  ['Try other words', '다른 단어를 써 보세요'],
  [
    String.raw`These are the best passages of this page of (\d+) characters; (\S+) marks a gap`,
    '$1자인 이 페이지에서 가장 관련 있는 구절입니다. $2 표시는 생략한 부분입니다',
  ],
  [
    "Most of the query's words are not on the page, so it may not hold the answer",
    '검색어의 단어 대부분이 페이지에 없어 답이 없을 수 있습니다',
  ],
  ['The page goes on past what can be read', '읽을 수 있는 범위 뒤에도 내용이 더 있습니다'],
  [String.raw`the limit of (\d+) MB a page`, '페이지당 $1MB 한도'],
  [String.raw`the limit on PDFs: (\d+) of (\d+) pages were read`, 'PDF 한도: $2쪽 중 $1쪽을 읽음'],
  ["the site's reply broke off", '사이트의 응답이 끊김'],
  ['Scanned pages were read by OCR, so characters and numbers may be wrong', '스캔한 쪽이 있습니다'],
  ['Not read:', '읽지 않은 부분:'],
  [`hidden text on ${PAGES}`, '$1쪽의 숨겨진 글'],
  [`pictures on ${PAGES}`, '$1쪽의 그림'],
  [`some characters on ${PAGES} \\(their font has no Unicode map\\)`, '$1쪽의 일부 글자(글꼴에 유니코드 정보가 없음)'],
  [`${PAGES} \\(damaged\\)`, '$1쪽(손상됨)'],
  [`${PAGES} \\(scanned;`, '$1쪽(스캔본;'],
  ['set "ocr: true" in the config', '설정에 "ocr: true"를 넣으세요'],
  ['OCR could not make out its text', 'OCR로 글을 알아보지 못함'],
  ['hidden text', '숨겨진 글'],
  [String.raw`slide (\d+), which is hidden`, '숨겨진 슬라이드 $1'],
  [String.raw`slide (\d+), which is missing`, '빠진 슬라이드 $1'],
  [String.raw`text outside slide (\d+)`, '슬라이드 $1 바깥의 글'],
  ['the hidden columns of the sheet "([^"]*)"', '"$1" 시트의 숨겨진 열'],
  ['the hidden sheet "([^"]*)"', '숨겨진 시트 "$1"'],
  ['the end of the file, which is missing', '잘려 나간 파일 끝부분'],
  [String.raw`(\d+) more such parts`, '그 밖의 $1곳'],
  ...Object.entries(NOUNS).map(([noun, korean]): [string, string] => [`(\\d+) ${noun}s?\\b`, `${korean} $1개`]),
]
const ANY_PHRASE = new RegExp(PHRASES.map(([pattern]) => pattern).join('|'), 'g')
const WHOLE_PHRASES = PHRASES.map(([pattern, korean]) => [new RegExp(`^${pattern}$`), korean] as const)

/** It takes one pass, so that a sheet's name is never taken for a phrase. */
export const translateNotice = (notice: string): string =>
  notice.replace(ANY_PHRASE, (phrase) => {
    const found = WHOLE_PHRASES.find(([pattern]) => pattern.test(phrase))
    return found ? phrase.replace(...found) : phrase
  })
