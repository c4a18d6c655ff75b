/** The sum of products over the length of `a`. `b` may be longer. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  // Two sums, so that each addition need not wait for the one before.
  let even = 0
  let odd = 0
  let at = a.length - 1
  for (; at > 0; at -= 2) {
    even += (a[at] as number) * (b[at] as number)
    odd += (a[at - 1] as number) * (b[at - 1] as number)
  }
  return even + odd + (at === 0 ? (a[0] as number) * (b[0] as number) : 0)
}
