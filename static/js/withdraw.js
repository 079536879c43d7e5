// The delete link carries its token in the fragment, which the browser does not send.

document.getElementById("token").value ||= location.hash.slice(1);
