import { start } from './start';
import App from './App.svelte';
import { registration } from './client/registration.svelte';
import { answerHeartbeats, webHost } from './client/web-host';

void registration.start();
if (!registration.failure) answerHeartbeats();
start(webHost, App);
