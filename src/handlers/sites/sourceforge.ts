import type { Share } from '../pages/share';

const FILE_PAGE = /^\/projects\/([^/]+)\/files\/(?!latest\/)(.+)\/download\/?$/;

/**
 * The download host redirects to a mirror, with no countdown. Any other link, such as `latest/download`, goes by its
 * page's meta refresh.
 */
export const sourceForge: Share = {
  hosts: /^(www\.)?sourceforge\.net$/,
  fileLink({ protocol, hostname, pathname, search }) {
    const [, project, path] = FILE_PAGE.exec(pathname) ?? [];
    if (!path || !sourceForge.hosts?.test(hostname)) return undefined;
    return new URL(`${protocol}//downloads.sourceforge.net/project/${project}/${path}${search}`);
  },
};
