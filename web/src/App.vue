<script setup lang="ts">
import english from 'element-plus/es/locale/lang/en'
import chinese from 'element-plus/es/locale/lang/zh-cn'
import { defineAsyncComponent, watchEffect } from 'vue'
import { useRoute } from 'vue-router'
import { login, session } from '@/api/client'
import { language, t } from '@/i18n'

const SignInAgain = defineAsyncComponent(() => import('@/layout/SignInAgain.vue'))

const route = useRoute()

// A page for those who are not signed in has no work to keep.
watchEffect(() => {
  if (login.lost && route.meta.open) session.value = undefined
})

watchEffect(() => {
  document.documentElement.lang = language.value
  document.title = [route.meta.title && t(route.meta.title), t('brand')].filter(Boolean).join(' · ')
})
</script>

<template>
  <el-config-provider :locale="language === 'en' ? english : chinese">
    <router-view />
    <SignInAgain v-if="login.lost && !route.meta.open" />
  </el-config-provider>
</template>
