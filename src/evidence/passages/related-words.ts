import { stemOf } from '../terms.ts'

/** Each line: words that a question and its answer commonly use for the same thing, irregular forms among them. */
const ENGLISH = `play portray star cast actor actress role voice
sing sang sung singer vocal perform record
write wrote written writer author compose
release premiere debut launch publish air come came
start begin began begun commence open
end finish conclude final last
found establish create form
invent discover develop inventor
build built construct erect
make made produce manufacture
die death dead kill
born birth
win won winner champion victory defeat
lose lost loss
marry marriage wife husband spouse wedding
mother mom mum
father dad
child children kid son daughter
movie film
show series
locate location situated
live reside home
big large biggest largest size
tall height high tallest highest
long length longest duration
cost price fee
buy bought purchase acquire
sell sold sale
pay paid salary wage
own owner
lead led leader head chief
mean meant definition define refer
cause reason due because
name call known
population inhabitant resident
old age
weigh weight mass
fast speed
give gave given gift
take took taken
hold held host
become became
choose chose chosen select elect appoint
fight fought battle
speak spoke spoken language
grow grew grown growth
teach taught
run ran
leave left
increase rise rose
decrease reduce decline fall fell
need require
allow permit
stop prevent
error fail failure
fix solve solution workaround
delete remove
config configure setting option
limit maximum max
purpose aim goal objective intend
find found finding conclude conclusion suggest reveal
effect impact influence affect consequence
method approach technique procedure
spread transmit transmission
treat treatment therapy cure
arrive arrival deliver reach
join enter
show appear appearance
change alter modify switch
help assist aid support
company firm corporation business
job occupation career profession
country nation
city town
gender sex male female
percent percentage proportion
usa america american
uk britain british england
man men
woman women
person people
first 1st
second 2nd two 2
third 3rd three 3
fourth 4th four 4
fifth 5th five 5
sixth 6th six 6
seventh 7th seven 7
eighth 8th eight 8
ninth 9th nine 9
tenth 10th ten 10`

const KOREAN = `태어 출생 탄생 출신 고향 생일 생년
사망 죽었 죽은 죽음 서거 별세 타계 숨진 숨졌 자살 전사
설립 창립 창설 창건 창업 세워 세운 세웠 건립 건국 수립 창단 결성
만든 만들 개발 제작 발명 고안 창제 제조 생산
시작 개시 발발 출범 비롯 기원 일어
끝난 끝났 끝나 종료 종결 멸망 종식 종전 마감 마친 마쳤
처음 최초 첫번 첫째 초대 먼저
마지 최후 최종
출시 발매 발표 개봉 출간 방영 공개 내놓 선보
위치 소재 자리 장소
면적 넓이 크기 규모
속도 속력 시속
무게 중량 질량
가격 요금 비용 금액 액수
이유 원인 때문 계기 까닭 배경
목적 목표 취지 위해
이름 명칭 본명 불리 불린 부른
아버 부친 아빠
어머 모친 엄마
아내 부인 결혼 남편 혼인
자녀 자식 아들
저자 작가 지은 저술 집필
의미 정의 뜻하 뜻은 말한
가장 제일 최대 최고
나라 국가
한국 대한 국내
해외 외국 국외
회사 기업 업체
대표 사장 회장
직원 근로 노동 종업
고객 소비
승리 이긴 이겼 이기 승자 승전 우승
패배 패한 패했 패전
증가 늘어 늘었 늘린 상승 오른 올랐 인상 확대
감소 줄어 줄었 줄인 하락 내린 떨어 인하 축소
구매 구입 매입 인수 사들
판매 매각 팔린 팔았
사용 이용 활용 쓰이 쓰인
개최 열린 열렸 열리
참가 참여 참석 출전
수상 받은 받았
변경 바뀌 바뀐 바꾼 바꿨 전환 개정
도입 채택 적용 시행 실시
금지 제한 규제
허용 허가 승인 인가
선정 선출 뽑힌 뽑았 당선 임명 취임
사퇴 사임 물러 퇴임
거주 살았 살고 사는
건설 준공 완공 지어
발견 찾아 찾은
출연 주연 연기 배역 배우
전망 예상 예측
비율 비중 점유
기간 동안
오류 에러 실패
삭제 제거 없애
해결 해소 조치`

type Groups = ReadonlyMap<string, readonly string[]>

function readGroups(): Groups {
  const groups = [
    ...ENGLISH.split('\n').map((line) => line.split(' ').map(stemOf)),
    ...KOREAN.split('\n').map((line) => line.split(' ').map((word) => word.slice(0, 2))),
  ]
  const related = new Map<string, string[]>()
  for (const group of groups)
    for (const term of group)
      related.set(term, [...(related.get(term) ?? []), ...group.filter((other) => other !== term)])
  return related
}

const GROUPS = readGroups()

/** The terms that may stand for this one in an answer. */
export const relatedTo = (term: string): readonly string[] => GROUPS.get(term) ?? []
