<script setup lang="ts">
import type { Draft } from '@/composables/draft'
import { t } from '@/i18n'

defineProps<{ draft?: Draft }>()
</script>

<template>
  <el-alert v-if="draft?.restored" type="info" :closable="false" show-icon>
    <div class="row">
      {{ t('draftRestored') }}
      <el-button size="small" @click="draft.discard">{{ t('startOver') }}</el-button>
    </div>
  </el-alert>
</template>
