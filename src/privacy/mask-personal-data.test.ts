import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { maskPersonalData } from './mask-personal-data.ts'

/** Made up, and joined at run time so that no secret scanner takes this file for a leak. */
const key = (prefix) => `${prefix}q7Rk2VxN9bTz4LmW8cYh3JpD6sFg1AeU5oKi`
const HEX = '5d41f02abc4b2a76b9719d911017c592'

/** Queries as people type them, with each value between « and ». */
const QUERIES = {
  phone: [
    '«010-1234-5678»로 온 문자',
    '«01012345678»님',
    '«010 - 1234 - 5678» 누구',
    '«010ㅡ1234ㅡ5678», «010.2222.3333»/«(02)123-4567»',
    '«０１０－１２３４－５６７８» 조회',
    '«010-12\u200b34-5678» 조회',
    '«010-1234-5678» 2024년 3월',
    '담당자(«031-123-4567»)',
    '«공일공 일이삼사 오육칠팔»',
    '«+82 (0)10 1234 5678» spam',
    'mobile«01012345678»',
    'is «(415) 555-0104 ext. 12» real',
    'who owns «4155550104»',
    '«020 7946 0620» opening hours',
    'Phone: «45 23 67 89»',
    'block «3035550134» on android',
    '«02079460565» 이거 어디야',
  ],
  rrn: [
    '«900101-1234567»입니다',
    '«9001011234568» 조회',
    '주민번호«9001011234567»',
    '«2103154123456» 등록',
    'hometax rejects «8803042201587»',
  ],
  ssn: ['«123-45-6789» lookup', 'ssn «123456789»'],
  card: [
    '«4111 1111 1111 1111» 12/25',
    '«378282246310005» declined',
    'error 05 «5304 2896 9949 5900» do not honor',
    '«1234-5678-9012-3456» 분실',
    '카드 «9410123456789012» 정지',
  ],
  account: [
    '«110-123-456789»로 보냈는데',
    '우리 «1002 123 456789»',
    '«55554257513933» 여기로 넣으면 되나요',
    '미래에셋 «578 181835 4290» 믿어도 되나',
    '계좌 오류 «863188119421»',
    '«21149851» 국민 김철수',
    'refund to «701069948» not received',
    'standing order to «346-072-488041» bounced',
    'move funds from «27354904»',
    '카카오뱅크«3333011234567»',
    'routing «121000358» account «12345678»',
    '«DE89 3704 0044 0532 0130 00» from here',
  ],
  email: [
    '«kim.minsu@example.com»으로',
    '«hong골뱅이example.com»',
    '«john [at] example [dot] com» leak',
    '«john.doe at gmail.com»',
    "<«o'brien@example.ie»>.",
    '«ｊｏｈｎ＠ｅｘａｍｐｌｅ．ｃｏｍ»',
  ],
  secret: [
    `«${key('ghp_')}» pushed`,
    `https://example.com/«${key('sk-proj-')}» 401`,
    `«${key('')}» invalid`,
    `인증키 «${HEX}» 오류`,
    `/items?apikey=«${HEX}»&page=2`,
    `Authorization: Token «${HEX}»`,
    `is «${HEX}» a valid api key`,
    `«${HEX}»라는 키로 요청하면 401`,
    `API키(«${HEX}») 오류`,
    `weather?appid=«${HEX}»`,
    `token:«${HEX}»,expired`,
    `https://«${key('ghp_')}»@github.com/a/b.git`,
    `«${key('a8%2B')}%3D%3D» 오류`,
    `revoke «${key('').slice(0, 26)}»`,
    '비밀번호(«qwer4982!») 유출',
    '«Summer2290»를 비밀번호로 써도 되나',
    'is «Seoul@975» a strong password',
    "CREATE USER app IDENTIFIED BY '«SummerSeoul33»'",
    '비밀번호는 «qwer1234!» 인데',
    'my password is «hunter22».',
    '{"password": "«open sesame»"}',
    'Server=db;Pwd=«Abc12345»;Database=shop',
    'postgres://app:«p4ss@word»@db.example.com/shop',
    'mysql -u root -p«S3cret99» shop',
    `«${['-----BEGIN', 'PRIVATE KEY-----'].join(' ')}\n${key('MIIE')}\n-----END PRIVATE KEY-----» format`,
  ],
}

describe.each(Object.entries(QUERIES))('%s', (kind, queries) => {
  test.each(queries)('%s', (marked) => {
    for (const form of [marked, marked.normalize('NFD')]) {
      const query = form.replace(/[«»]/g, '')
      const { text, found } = maskPersonalData(query)
      expect(text).toBe(form.replace(/«[^»]*»/g, `[${kind}]`))
      expect(found.map(({ start, end }) => `«${query.slice(start, end)}»`)).toEqual(form.match(/«[^»]*»/g))
    }
  })
})

test.each([
  '국민연금 1234567890원',
  'bank of korea 2024-01-15 10:30:00',
  'phone sales 2019-2023',
  'phone kernel 5.15.0-878-generic',
  'lotto 01 12 23 34 41 45',
  '1644-1912 qing',
  '+37.5665 +126.978',
  'ISBN 0802005535, 978-89-7579-251-9',
  '운송장 1234-5678-9012',
  '카드 리더기 오류 3221225477',
  'KB5068898 account locked',
  'image 723a6218-1234-5678-9012-64f66b42e7c3',
  `commit ${HEX}`,
  'git@github.com:nodejs/node.git icon@2x.png react@19.0.0-rc.one',
  'price at amazon.com',
  'password reset windows11',
  'password sha256 or bcrypt',
  'password: authentication failed',
  'api_key=YOUR_API_KEY password=$DB_PASS token=undefined max_tokens=100000000',
  'sk-learn-classification-tutorial hf_hub_download_with_retry AbstractSingletonProxyFactoryBean2Impl',
  `https://docs.example.com/d/${key('')}/edit`,
  '비밀번호 5회 오류',
  '24.03.24~24.04.10 은행 영업일',
  '20240615163000 은행 점검',
  '드라이버 546.630.01 업데이트 후 전화 안됨',
  '978 0 001 25485 5 중고 가격',
  '우리나라 기업 매출 1776529488',
  'function call returns 8224560',
  'sd card 6282-01-226-6074',
  'is 2305843009213 prime',
  '8589934592 1624412634123 036000291452 0306406152',
  `commit ${HEX} broke token refresh`,
  'primary key conflict on 723a6218-046e-4fee-6ad5-64f66b42e7c3',
  'react@18 password input',
  'bisect bf64b358-77de-4819-acc0-e67f4d247aac',
  '암호 AES-256-GCM, password TL-WR841N',
  'token https://example.com/%EC%84%9C%EC%9A%B8%ED%8A%B9%EB%B3%84%EC%8B%9C',
])('%s is left alone', (query) => {
  expect(maskPersonalData(query)).toEqual({ text: query, found: [] })
})

test("an operator's patterns are masked under their names, whatever their flags", () => {
  const patterns = { employee: /emp-\d{4}/iy, nothing: /x*/, room: /①\d+/ }
  expect(maskPersonalData('EMP-1234, ＥＭＰ－５６７８ in ①12', { patterns }).text).toBe(
    '[employee], [employee] in [room]',
  )
})

test('findings are in order and apart, and the rest of the text is kept', () => {
  const bits = fc.constantFrom(...Object.values(QUERIES).flat(), ' ', '-', '1', '😀', '㈜', '\u200b', 'key=', '@')
  fc.assert(
    fc.property(fc.array(bits), (parts) => {
      const query = parts.join('').replace(/[«»]/g, '')
      const { text, found } = maskPersonalData(query)
      let at = 0
      let rebuilt = ''
      for (const { kind, start, end } of found) {
        expect(at <= start && start < end && end <= query.length).toBe(true)
        rebuilt += `${query.slice(at, start)}[${kind}]`
        at = end
      }
      expect(text).toBe(rebuilt + query.slice(at))
      expect(text.isWellFormed()).toBe(true)
    }),
    { seed: 7, numRuns: 300 },
  )
})
