import { anyOf, matchesOf } from './match.ts'

/** The maximum distance, in characters, between a number and its keyword. */
const MAX_DISTANCE = 48
/** A keyword that marks a number as not personal must be closer: "error sending to …" must still be masked. */
const MAX_EXCLUSION_DISTANCE = 10

interface KeywordRule {
  /** `other` says that the number is not personal. */
  kind: string
  words: RegExp
  /** The fewest and most digits that such a number has. */
  digits: [number, number]
  maxDistance?: number
}

const KEYWORD_RULES: KeywordRule[] = [
  {
    kind: 'rrn',
    digits: [13, 13],
    words:
      /주민|민번|외국인 ?등록|실명|본인 ?(?:인증|확인)|신분증|\b(?:rrn|resident|jumin|alien|national id|identity)/gi,
  },
  { kind: 'ssn', digits: [9, 9], words: /\b(?:ssn|social security|itin)\b|사회 ?보장/gi },
  {
    kind: 'card',
    digits: [12, 19],
    words:
      /(?<!(?:그래픽|sd|메모리|랜) ?)카드|비자|아멕스|결제|\b(?:(?<!(?:sd|sim|graphics|video|memory) )cards?|cc|ccn|visa|mastercard|maestro|amex|debit|credit|cvv|cvc|exp|charged?)\b/gi,
  },
  {
    kind: 'account',
    digits: [7, 20],
    words: /계좌|통장|예금주|\b(?:acc(?:oun)?t|acc|a\/c|iban|routing|aba|sort code|bsb|checking|savings)(?![a-z])/gi,
  },
  {
    kind: 'account',
    digits: [8, 17],
    words: anyOf(
      'gi',
      /은행|뱅크|입금|송금|이체|출금|환불|예금|적금|증권|금고|저축|더치트|사기|보냈|보낸|보내|부쳤|납부|잔액|잔고|압류|예치|청약|휴면|급여|월급|지급 ?정지|상환|중고 ?거래|환급|돈 /,
      /신한|농협|수협|신협|우체국|새마을|카뱅|케뱅|토스|씨티|축협/,
      // Banks whose names are everyday words
      /(?:국민|우리|하나|기업|제일|외환)(?:(?=[ :)]{0,3}\d)|(?<=\d[ (]{0,2}..)(?![가-힣]))/,
      /\b(?:bank(?:ing)?(?! holiday)|wired?|transfer|deposit|ach|remit\w*|payee|beneficiary|swift|money|payment|salary|funds|venmo|zelle|standing order|branch|payroll|refund|withdraw\w*|overdraft|direct debit|sepa|credit union|pa(?:y|id) (?:in)?to|sen[dt] \$[\d,.]+ to|chase|wells fargo|citi(?:bank)?)\b/,
      /\b(?:kb|nh|ibk|keb|hsbc|barclays|kookmin|shinhan|woori|hana|nonghyup|kakaobank|toss)\b/,
    ),
  },
  {
    kind: 'phone',
    digits: [7, 15],
    words: anyOf(
      'gi',
      /전화|연락|휴대폰|핸드폰|폰 ?번|전번|팩스|부재중|발신|통화(?!량| ?정책| ?스와프)|문자(?!열)|카톡|보이스 ?피싱|걸려|(?:내|제|누구|이|모르는) 번호|☎|📞/,
      /\b(?:(?:tele|cell)?phone(?! (?:case|model|charger|app))|tel|ph|mobile(?! (?:app|pay|game))|cell|fax|landline|hotline|sms|whatsapp|voicemail|contact)(?![a-z])/,
      /\b(?:(?<!(?:function|api|method|system) )call(?:s|ed|er|ing|back)?|telemarketer|dial(?:l?ed)?|text(?:ed|ing| me| from)|texts|ring me|reach(?:ed)? (?:\w+ )?(?:at|on))\b/,
      /\b(?:answering|messages? (?:to|from|on)|(?:my|his|her|their|whose|this|your) (?:\w+ )?number|spam|scam(?:mer)?|who (?:is|owns)|reverse lookup)\b/,
      /\b(?:office|desk|home|work)(?=:)|(?<=\d[- ]\(?)(?:office|home|work)\b/,
    ),
  },
  {
    kind: 'other',
    digits: [0, Number.POSITIVE_INFINITY],
    maxDistance: MAX_EXCLUSION_DISTANCE,
    words: anyOf(
      'gi',
      /주문|송장|등기|소인수|나누기|곱하기|택배(?! ?기사)|배송|바코드|품번|부품|모델|일련|시리얼|특허|출원|사업자|법인 ?등록|사건|버전|빌드|도서|상품|제품/,
      /\b(?:isbn|issn|ean|upc|gtin|sku|nsn|p\/n|part|model|serial|(?<!standing |money )order|tracking|invoice|ticket|patent|pmid|doi|cas)\b/,
      /\b(?:prime|factors?|divided|sqrt|square root|in words|binary|hex|fedex|dhl|usps|imei)\b/,
      /\b(?:version|build|timestamp|epoch|unix|bar ?code|bug)\b/,
    ),
  },
  // An error code fits 32 bits, so a longer number beside "error" may be personal.
  {
    kind: 'other',
    digits: [0, 10],
    maxDistance: MAX_EXCLUSION_DISTANCE,
    words: /오류|에러|\b(?:error|errno|hresult|exception|(?<!sort |swift |area |country )code)\b/gi,
  },
]

/** The kind of number that the nearest keyword indicates, given its count of digits. */
export function kindByKeyword(text: string, start: number, end: number, digitCount: number): string | undefined {
  const from = Math.max(0, start - MAX_DISTANCE)
  const around = text.slice(from, end + MAX_DISTANCE)
  let nearest = Number.POSITIVE_INFINITY
  let kind: string | undefined
  for (const rule of KEYWORD_RULES) {
    if (digitCount < rule.digits[0] || digitCount > rule.digits[1]) continue
    for (const { 0: word, index } of matchesOf(rule.words, around)) {
      // A keyword before the number is preferred to one after it.
      const distance = from + index < start ? start - (from + index + word.length) : 2 * (from + index - end) + 4
      if (distance >= nearest || distance > (rule.maxDistance ?? distance)) continue
      nearest = distance
      kind = rule.kind
    }
  }
  return kind
}
