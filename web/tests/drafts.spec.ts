import { expect } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, invite, newMerchant, open, password, upload } from './gestures'

const report = 'number,customer,amount,due date\nA1,Acme,10,2026-05-01\n'

test('a half-filled import is there again, for its user alone', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  await invite(page, await visitor(), 'Finance')
  const expectDraft = async () => {
    await expect(page.getByText('This is where you left off.')).toBeVisible()
    await expect(page.getByRole('strong').getByText('open.csv')).toBeVisible()
    await expect(page.getByText('Those that it lacks are closed as paid.')).toBeVisible()
  }
  const expectNone = async () => {
    await expect(page.getByText('Excel (.xlsx, .xls), CSV or TSV')).toBeVisible()
    await expect(page.getByText('This is where you left off.')).toBeHidden()
  }
  const signIn = async (Username: string) => {
    await page.context().clearCookies()
    await page.evaluate(() => localStorage.removeItem('signedIn'))
    await page.reload()
    await fill(page, { Username, Password: password })
    await click(page, 'Sign in')
  }

  await open(page, 'Import')
  await upload(page, 'open.csv', report)
  await choose(page, 'The file holds', 'All that are open')
  await open(page, 'Debtors')
  await open(page, 'Import')
  await expectDraft()
  await signIn('Finance')
  await expectNone()
  await signIn('owner')
  await expectDraft()

  await click(page, 'Check the file')
  await click(page, 'Import')
  await click(page, 'Import another')
  await expectNone()
  expect(await call(page, 'GET', '/receivables')).toMatchObject({ items: [{ number: 'A1' }] })

  await upload(page, 'open.csv', report)
  await open(page, 'Debtors')
  await open(page, 'Import')
  await click(page, 'Start over')
  await expectNone()
  await open(page, 'Debtors')
  await open(page, 'Import')
  await expectNone()
})

test('an ended login loses nothing that was typed', async ({ hongyan, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  await open(page, 'Customers')
  await click(page, 'Add a customer')
  await fill(page, { Phone: '13800000001', Name: 'Ann' })
  await call(page, 'DELETE', '/session')
  await click(page, 'Save')

  await expect(page.getByRole('dialog').getByText('Your login has ended')).toBeVisible()
  await expect(page.getByLabel('Phone', { exact: true })).toBeHidden()
  await page.getByLabel('Password', { exact: true }).click()
  await page.keyboard.press('Escape')
  await page.keyboard.type(password)
  await page.keyboard.press('Enter')
  await expect(page.getByLabel('Phone', { exact: true })).toHaveValue('13800000001')
  await click(page, 'Save')
  await expect(page.getByRole('heading', { name: 'Ann' })).toBeVisible()
  expectRefused(complaints, 401)
})

test('a tab never writes to a merchant who has signed in since', async ({ hongyan, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  await open(page, 'Settings')
  await page.getByText('A second person must approve each campaign').click()

  const other = await page.context().newPage()
  await other.goto(`${hongyan.origin}/apply`)
  await fill(other, {
    'Merchant’s name': 'Silk shop',
    Contact: 'silk@example.com',
    'What will you send, and to whom?': 'Offers to members',
    'Your name': 'Second owner',
    Username: 'silk',
    Password: password,
  })
  await click(other, 'Send the application')
  await expect(page.getByText('Somebody else has signed in')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Save' })).toBeHidden()

  await fill(page, { Password: password })
  await click(page, 'Sign in')
  await expect(other.getByText('Somebody else has signed in')).toBeVisible()
  await expect(page.getByLabel('A second person must approve each campaign')).toBeChecked()
  await other.close()

  // No tab hears of a login that no page has made, so here the server's refusal is the only news.
  const signIn = (username: string) =>
    page.request.post(`${hongyan.origin}/api/v1/session`, { data: { username, password } })
  await signIn('silk')
  await click(page, 'Save')
  await expect(page.getByText('Somebody else has signed in')).toBeVisible()
  expectRefused(complaints, 403)
  await fill(page, { Password: password })
  await click(page, 'Sign in')
  await click(page, 'Save')
  await expect(page.getByText('Saved')).toBeVisible()
  expect(await call(page, 'GET', '/settings')).toMatchObject({ require_approval: true })
  expect(await call(page, 'GET', '/session')).toMatchObject({ merchant: { name: 'Tea shop' } })
})
