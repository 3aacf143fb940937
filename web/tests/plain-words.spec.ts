import { expect } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, newMerchant, open, upload } from './gestures'

const apiWord = /[a-z]+_[a-z]+|\w=\w|\w\[\d|\bID\b|expected /

test('refusals and stored failures reach a page in plain words', async ({ hongyan, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  const expectTold = async (words: string) => {
    await expect(page.getByRole('alert').filter({ hasText: words })).toBeVisible()
    expect(await page.locator('body').innerText()).not.toMatch(apiWord)
  }
  await call(page, 'POST', '/receivables', { number: 'A1', customer: 'Acme', amount: '1', due_date: '2026-05-01' })
  const customer = await call(page, 'POST', '/customers', { phone: '13800000001' })

  await open(page, 'Settings')
  await fill(page, { Messages: '0' })
  await click(page, 'Save')
  await expectTold('give 1 or more')

  await open(page, 'Customers')
  await page.getByText('Select this page').click()
  await click(page, 'Tag 1 customer')
  await call(page, 'DELETE', `/customers/${customer.id}`)
  await fill(page, { 'Tags to add': 'vip' })
  await page.keyboard.press('Tab')
  await click(page, 'Save')
  await expectTold('there is no such customer')
  expectRefused(complaints, 422)
  await click(page, 'Cancel')

  await open(page, 'Import')
  await upload(page, 'open.csv', 'Key,Customer,Amount,Due\nB1,Acme,1,2026-05-01\nB2,Acme,1,soon\n')
  await click(page, 'Check the file')
  await expectTold('no column was found for the number')
  await choose(page, 'Key', 'Number')
  await choose(page, 'The file holds', 'All that are open')
  await click(page, 'Check the file')
  await expectTold('mend them, or import it all the same')
  await expect(page.getByRole('row', { name: 'B2' })).toContainText('due date: "soon" is not a date')
})
