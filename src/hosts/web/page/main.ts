import { start } from '../../../ui/start';
import App from '../../../ui/App.svelte';
import { registration } from '../../../ui/client/registration.svelte';
import { answerHeartbeats, webHost } from './web-host';
import { followPairingLinks, takePairingLink } from './pairing';
import { startOrLeave } from '../moving/address';
import { showNote } from '../moving/note';

if (location.pathname.endsWith('/move.html'))
  void import('../moving/receive').then(({ receive }) => receive());
else
  void startOrLeave(() => {
    const pairingLink = takePairingLink();
    void registration.start();
    if (!registration.failure) answerHeartbeats();
    start(webHost, App);
    showNote();
    followPairingLinks(pairingLink);
  });
