<script setup lang="ts">
import { login, type Schemas } from '@/api/client'
import { t } from '@/i18n'
import SignInForm from '@/pages/account/SignInForm.vue'
import { announceLogin, resume, session } from '@/session'
import PublicLayout from './PublicLayout.vue'

// The sign-in form covers the page and leaves its state alone, so the same user can go on with their work.
function enter(now: Schemas['Session']): void {
  if (resume(now)) return
  announceLogin()
  location.assign('/') // A new page holds nothing that the last user saw.
}
</script>

<template>
  <el-dialog
    :model-value="true"
    :show-close="false"
    :close-on-press-escape="false"
    :aria-label="t('account.signIn')"
    class="sign-in-again"
    fullscreen
    append-to-body
  >
    <PublicLayout :title="t('login.again')" :hint="t('login.goOn', { name: session?.user.name ?? '' })">
      <el-alert v-if="login.lost" type="warning" :title="t(`login.${login.lost}`)" :closable="false" show-icon />
      <SignInForm :username="session?.user.username" :enter="enter" />
      <a v-if="login.lost === 'replaced'" href="/">{{ t('login.switch') }}</a>
    </PublicLayout>
  </el-dialog>
</template>

<style>
.el-dialog.sign-in-again {
  max-width: none;
  background: var(--page);
}
body:has(.sign-in-again) > :not(:has(.sign-in-again)) {
  visibility: hidden;
}
</style>
