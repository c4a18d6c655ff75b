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

const KOREAN = `태어 출생 탄생 출신 고향 생일
사망 죽었 죽은 서거 별세 타계
설립 창립 창설 창건 창업 세워 세운 건립 건국
만든 만들 개발 제작 발명 고안
시작 개시 발발 출범
끝난 끝났 종료 종결 멸망
처음 최초
출시 발매 발표 개봉 출간
위치 소재
면적 넓이 크기
가격 요금 비용
이유 원인 때문
이름 명칭 본명
아버 부친
어머 모친
아내 부인 결혼
저자 작가 지은
의미 정의
가장 제일 최대 최고
나라 국가
한국 대한`

type Groups = ReadonlyMap<string, readonly string[]>

function readGroups(): Groups {
  const groups = [
    ...ENGLISH.split('\n').map((line) => line.split(' ').map(stemOf)),
    ...KOREAN.split('\n').map((line) => line.split(' ').map((word) => word.slice(0, 2))),
  ]
  return new Map(groups.flatMap((group) => group.map((term) => [term, group.filter((other) => other !== term)])))
}

const GROUPS = readGroups()

/** The terms that may stand for this one in an answer. */
export const relatedTo = (term: string): readonly string[] => GROUPS.get(term) ?? []
