// This is apart from format.ts so that only the pages that show numbers load the numbering plans.
import { getCountryCallingCode, isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js'
import { session } from '@/session'

// Stands in for a masked digit while a number is formatted. Few numbering plans give it a special meaning, unlike 0 and 1.
const filler = '2'

/**
 * Writes a number of the merchant's own region as people do there: +8613800138000 as 138 0013 8000, and a masked one
 * as 138 **** 8000. Any other number or text stays as it is.
 */
export function localPhone(number: string): string {
  const region = session.value?.merchant?.region ?? ''
  if (!isSupportedCountry(region) || !/^\+[\d*]+$/.test(number)) return number
  const parsed = parsePhoneNumberFromString(number.replaceAll('*', filler))
  if (parsed?.countryCallingCode !== getCountryCallingCode(region) || !parsed.isPossible()) return number
  if (parsed.country && parsed.country !== region) return number // Regions such as the US and Jamaica share a calling code.
  const local = parsed.formatNational()
  if (!number.includes('*')) return local

  // The mask can be put back only if the local form keeps the digits in their order.
  const digits = [...number.slice(`+${parsed.countryCallingCode}`.length)]
  const localDigits = local.replaceAll(/\D/g, '')
  if (!localDigits.endsWith(digits.join('').replaceAll('*', filler))) return number
  const shown = [...localDigits.slice(0, -digits.length), ...digits]
  return local.replaceAll(/\d/g, () => shown.shift() ?? '')
}
