"""kube-controller-manager and the kubelets, on the virtual clock."""
