/** The day as the page states it, in whatever time zone that is, as `YYYY-MM-DD`. */
export function isoDate(text: string | undefined): string | undefined {
  if (!text || text.length > 60) return undefined
  const numeric = /^\s*((?:19|20)\d\d)(?:\D{1,2}(\d\d?)\D{1,2}(\d\d?)|(\d\d)(\d\d))/.exec(text)
  const named =
    /([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})|(\d\d?)(?:st|nd|rd|th)? ([a-z]{3})[a-z]*\.?,? (\d{4})/i.exec(
      text,
    )
  const monthName = (named?.[1] ?? named?.[5] ?? '?').toLowerCase()
  const year = numeric?.[1] ?? named?.[3] ?? named?.[6]
  const month = numeric ? Number(numeric[2] ?? numeric[4]) : MONTHS.indexOf(monthName) + 1
  const day = Number(numeric ? (numeric[3] ?? numeric[5]) : (named?.[2] ?? named?.[4]))
  if (!year || !(month >= 1 && month <= 12 && day >= 1 && day <= 31)) return undefined
  return `${year}-${String(month).padStart(2, '0')}-${String(day).padStart(2, '0')}`
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
