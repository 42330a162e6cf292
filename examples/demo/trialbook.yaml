name: demo
home: home
