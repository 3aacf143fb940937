<script setup lang="ts">
import { useRoute, useRouter } from 'vue-router'
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'
import PublicLayout from '@/layout/PublicLayout.vue'
import { session } from '@/session'
import SignInForm from './SignInForm.vue'

const route = useRoute()
const router = useRouter()

async function enter(now: Schemas['Session']): Promise<void> {
  session.value = now
  await router.replace(route.query.next?.toString() ?? '/')
}
</script>

<template>
  <PublicLayout :title="t('account.signIn')">
    <SignInForm :enter="enter" />
    <p class="muted">
      {{ t('account.noAccount') }}
      <router-link to="/apply">{{ t('account.apply') }}</router-link>
    </p>
  </PublicLayout>
</template>
