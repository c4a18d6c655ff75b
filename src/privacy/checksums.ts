const weighted = (digits: string, weightAt: (i: number) => number) =>
  [...digits].reduce((sum, digit, i) => sum + Number(digit) * weightAt(i), 0)

/** The check digit of payment cards. */
export function passesLuhn(digits: string): boolean {
  let sum = 0
  for (let i = 0; i < digits.length; i++) {
    const value = Number(digits[digits.length - 1 - i]) * (i % 2 ? 2 : 1)
    sum += value > 9 ? value - 9 : value
  }
  return sum % 10 === 0
}

/** The check digit of 13-digit bar codes and ISBNs. */
export const passesEan = (digits: string) => digits.length === 13 && weighted(digits, (i) => (i % 2 ? 3 : 1)) % 10 === 0

/** The check digit of 10-digit ISBNs. */
export const passesIsbn = (digits: string) => digits.length === 10 && weighted(digits, (i) => 10 - i) % 11 === 0

/** The check digit of resident registration numbers issued before October 2020. A foreigner's is two higher. */
export function passesRrn(digits: string): boolean {
  const check = 11 - (weighted(digits.slice(0, 12), (i) => (i % 8) + 2) % 11)
  const last = Number(digits[12])
  return check % 10 === last || (Number(digits[6]) > 4 && (check + 2) % 10 === last)
}

/** ISO 7064 mod 97, on an IBAN with no spaces. */
export function passesIban(iban: string): boolean {
  let rest = 0
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36)
    rest = (rest * (value > 9 ? 100 : 10) + value) % 97
  }
  return rest === 1
}
