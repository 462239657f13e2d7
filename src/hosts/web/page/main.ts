import { start } from '../../../ui/start';
import App from '../../../ui/App.svelte';
import { registration } from '../../../ui/client/registration.svelte';
import { answerHeartbeats, webHost } from './web-host';
import { startOrLeave } from '../moving/address';
import { showNote } from '../moving/note';

if (location.pathname.endsWith('/move.html'))
  void import('../moving/receive').then(({ receive }) => receive());
else
  void startOrLeave(() => {
    void registration.start();
    if (!registration.failure) answerHeartbeats();
    start(webHost, App);
    showNote();
  });
