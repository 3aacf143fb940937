<script setup lang="ts">
import { t } from '@/i18n'
import { bookName } from './books'

defineProps<{ books?: string[] }>()
const book = defineModel<string>()
</script>

<template>
  <el-select
    v-if="book || (books?.length ?? 0) > 1"
    v-model="book"
    :placeholder="t('receivables.allBooks')"
    :aria-label="t('receivables.book')"
    clearable
  >
    <el-option v-for="name in books" :key="name" :value="name" :label="bookName(name)" />
  </el-select>
</template>
