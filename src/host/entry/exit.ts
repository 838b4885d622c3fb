// For a Node that is started only to see what its preloads read.

process.exit();
