export interface UnitOfMeasure {
  kind: string
  name: string
  /** In the base unit of its kind. Money has none. */
  size: number
}

/** By kind: each unit's size, then its spellings. */
const UNITS: Record<string, string[]> = {
  percent: ['1 % percent per_cent pct 퍼센트 프로 パーセント'],
  money: [
    '0 $ dollars dollar usd 달러 ドル 美元',
    '0 ₩ won krw 원 ウォン 韩元',
    '0 € euros euro eur 유로 ユーロ 欧元',
    '0 £ gbp ポンド 英镑',
    '0 ¥ yen jpy 엔 円 日元',
    '0 yuan cny rmb 위안 元',
  ],
  length: [
    '1e-3 mm millimeters millimetres 밀리미터',
    '0.01 cm centimeters centimetres 센티미터',
    '1 m meters metres meter metre 미터 メートル',
    '1e3 km kilometers kilometres kilometer kilometre 킬로미터 公里',
    '0.0254 inches inch 인치',
    '0.3048 ft feet foot 피트',
    '0.9144 yards yard 야드',
    '1609.344 miles mile mi 마일',
  ],
  area: [
    '1 m2 square_meters square_metres 제곱미터 평방미터',
    '1e6 km2 square_kilometers square_kilometres sq_km 제곱킬로미터',
    '1e4 hectares hectare ha 헥타르',
    '4046.86 acres acre 에이커',
    '0.092903 square_feet sq_ft 제곱피트',
    '2589988 square_miles sq_mi 제곱마일',
    '3.305785 평',
  ],
  mass: [
    '1e-3 mg milligrams 밀리그램',
    '1 g grams gram 그램',
    '1e3 kg kilograms kilogram 킬로그램',
    '1e6 tonnes tons tonne ton t 톤',
    '28.3495 oz ounces ounce 온스',
    '453.592 lbs lb pounds pound 파운드',
  ],
  volume: ['1e-3 ml milliliters 밀리리터', '1 liters litres liter litre l 리터', '3.78541 gallons gallon 갤런'],
  speed: ['1 km/h kph', '1.609344 mph', '3.6 m/s'],
  temperature: ['1 °c degrees_celsius', '1 °f degrees_fahrenheit'],
  data: ['1e3 kb kilobytes', '1e6 mb megabytes', '1e9 gb gigabytes 기가바이트', '1e12 tb terabytes 테라바이트'],
  duration: [
    '1e-3 ms milliseconds 밀리초',
    '1 seconds second sec 초 秒',
    '60 minutes minute min 분 分钟',
    '3600 hours hour 시간 時間 小时',
    '86400 days day 일 日 天',
    '604800 weeks week 주일 주 週間',
    '2629800 months month 개월 달 か月 ヶ月 个月',
    '31557600 years year 년 살 세 年 歳 岁',
    '315576000 decades decade',
  ],
}

/** Each unit, by each of its spellings. */
export const UNIT_OF: ReadonlyMap<string, UnitOfMeasure> = new Map(
  Object.entries(UNITS).flatMap(([kind, lines]) =>
    lines.flatMap((line) => {
      const [size, ...spellings] = line.split(' ').map((word) => word.replace('_', ' '))
      const unit = { kind, name: spellings[0] ?? '', size: Number(size) }
      return spellings.map((spelling) => [spelling, unit] as const)
    }),
  ),
)

/** An amount in another unit of the same kind. */
export function convert(amount: number, from = '', to = ''): number {
  if (from === '°f' && to === '°c') return (amount - 32) / 1.8
  if (from === '°c' && to === '°f') return amount * 1.8 + 32
  return (amount * (UNIT_OF.get(from)?.size || 1)) / (UNIT_OF.get(to)?.size || 1)
}
