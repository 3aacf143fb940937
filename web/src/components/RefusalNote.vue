<script setup lang="ts">
import type { Refusal } from '@/api/client'
import { t } from '@/i18n'

defineProps<{ refusal: Refusal; retry?: () => void }>()
</script>

<template>
  <el-alert type="error" :title="refusal.message" :closable="false" show-icon>
    <div v-if="refusal.traceId || retry" class="row">
      <span v-if="refusal.traceId">
        {{ t('traceId') }}
        <code>{{ refusal.traceId }}</code>
      </span>
      <el-button v-if="retry" size="small" @click="retry">{{ t('retry') }}</el-button>
    </div>
  </el-alert>
</template>
